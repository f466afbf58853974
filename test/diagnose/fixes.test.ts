import { basename } from 'node:path';
import { describe, expect, it } from 'vitest';
import { fewestCovering } from '../../src/diagnose/cover';
import { causes, check, code } from '../support/checking';
import { seeded } from '../support/mutate';
import { sandbox } from '../support/sandbox';
import { needs } from '../support/tools';

const names = (list) => list.map(({ path }) => basename(path));

/** Checks an underlinked library, and has the real linker judge the fix. */
async function mend(box, source, options = {}, libraries = '') {
  box.library('libapp.so', source, libraries);
  const report = await check(box, 'libapp.so', options);
  expect(report.fixes).toHaveLength(1);
  box.library('.fixed/libapp.so', source, `${libraries} -Wl,-z,defs ${report.fixes[0].flags.join(' ')}`);
  return { report, added: names(report.fixes[0].add), flags: report.fixes[0].flags };
}

it('follows what the members taken need, and not what the others do', async () => {
  const box = sandbox();
  box.archive('deps/libz_page.a', { 'page.c': code('page', ['box']), 'print.c': code('print', ['never_written']) });
  box.archive('deps/libm_box.a', { 'box.c': code('box', ['font']) });
  box.archive('deps/text/liba_font.a', { 'font.c': code('font', ['fegetround']) });
  const { report, flags } = await mend(box, code('app', ['page']), { search: ['deps'] });
  expect(flags.map((flag) => basename(flag))).toEqual(['libz_page.a', 'libm_box.a', 'liba_font.a', '-lm']);
  expect(report.findings[0].providers).toEqual([
    { path: box.path('deps/libz_page.a'), member: 'page.o', target: null, package: null },
  ]);
});

it('repeats an archive where two need each other', async () => {
  const box = sandbox();
  box.archive('libx.a', { 'x1.c': code('x1', ['y']), 'x2.c': code('x2') });
  box.archive('liby.a', { 'y.c': code('y', ['x2']) });
  expect((await mend(box, code('app', ['x1']))).added).toEqual(['libx.a', 'liby.a', 'libx.a']);
});

it('takes the fewest libraries, even where the largest is not among them', async () => {
  const box = sandbox();
  box.archive('libbig.a', { 'big.c': code(['a1', 'a2', 'b1', 'b2']) });
  box.archive('liba.a', { 'a.c': code(['a1', 'a2', 'a3']) });
  box.archive('libb.a', { 'b.c': code(['b1', 'b2', 'b3']) });
  expect((await mend(box, code('app', ['a1', 'a2', 'a3', 'b1', 'b2', 'b3']))).added.sort()).toEqual([
    'liba.a',
    'libb.a',
  ]);
});

it("does not hold an archive's inline functions against a library that has them too", async () => {
  const box = sandbox();
  const inline = '__attribute__((weak)) int helper(void) { return 0; }';
  box.archive('libapp.a', { 'app.c': code('app', ['a', 'b']) + inline });
  box.library('libboth.so', code(['a', 'b']) + inline);
  box.library('libone.so', code('a'));
  const { findings, fixes } = await check(box, 'libapp.a');
  expect([names(findings[0].providers), names(fixes[0].add)]).toEqual([['libboth.so', 'libone.so'], ['libboth.so']]);
});

it('names first the provider that the fix adds, among equals', async () => {
  const box = sandbox();
  box.library('libbig.so', code(['a1', 'a2', 'b1', 'b2']));
  box.library('liba.so', code(['a1', 'a2', 'a3']));
  box.library('libb.so', code(['b1', 'b2', 'b3']));
  const { report } = await mend(box, code('app', ['a1', 'a2', 'a3', 'b1', 'b2', 'b3']));
  expect(names(report.findings.map(({ providers }) => providers[0]))).not.toContain('libbig.so');
});

it('prefers two archives to one library that repeats the artifact', async () => {
  const box = sandbox();
  box.library('liball.so', code(['app', 'a', 'b']));
  box.archive('liba.a', { 'a.c': code('a') });
  box.archive('libb.a', { 'b.c': code('b') });
  const { report, added } = await mend(box, code('app', ['a', 'b']));
  expect([added.sort(), names(report.findings[0].providers)]).toEqual([
    ['liba.a', 'libb.a'],
    ['liba.a', 'liball.so'],
  ]);
});

it.each(['libdf.so', 'libdf.so.0.0.0', 'libdf-4.2.so'])('prefers %s to the archive beside it', async (shared) => {
  const box = sandbox();
  box.archive('deps/libdf.a', { 'df.c': code('df') });
  box.library(`deps/${shared}`, code('df'));
  const { report, added } = await mend(box, code('app', ['df']), { search: ['deps'] });
  expect([added, names(report.findings[0].providers)]).toEqual([[shared], [shared, 'libdf.a']]);
});

it('takes the archive alone where the shared library beside it lacks a symbol', async () => {
  const box = sandbox();
  box.archive('deps/libdf.a', { 'df.c': code(['df', 'inner']) });
  box.library('deps/libdf.so', code('df'));
  expect((await mend(box, code('app', ['df', 'inner']), { search: ['deps'] })).added).toEqual(['libdf.a']);
});

it.each([
  ['libasan.so.8', '-lm'],
  ['libtsandbox.so', 'libtsandbox.so'],
])('with a sincos in %s beside the file, adds %s', async (library, flag) => {
  const box = sandbox();
  box.library(library, code('sincos'), '-fno-builtin');
  expect((await mend(box, code('app', ['sincos']), {}, '-fno-builtin')).flags.map((it) => basename(it))).toEqual([
    flag,
  ]);
});

it('prefers a library to its loose objects', async () => {
  const box = sandbox();
  box.archive('libpart.a', { 'part.c': code('part') });
  box.object('a.c', code('part'));
  expect(names((await mend(box, code('app', ['part']))).report.findings[0].providers)).toEqual(['libpart.a', 'a.o']);
});

it('passes over a provider that needs what nothing defines, or else says so', async () => {
  const box = sandbox();
  box.archive('liba.a', { 'a.c': code('part', ['never_written']) });
  box.library('libapp.so', code('app', ['part']));
  expect((await check(box, 'libapp.so')).fixes[0].note).toMatch(/liba\.a needs never_written/);
  box.archive('libb.a', { 'b.c': code('part') });
  expect((await mend(box, code('app', ['part']))).added).toEqual(['libb.a']);
});

it('lets added members use what the file and its libraries have', async () => {
  const box = sandbox();
  box.library('libbase.so', code('base'));
  box.archive('libpart.a', { 'part.c': code('part', ['base', 'callback', 'getpid']) });
  box.archive('libdecoy.a', { 'decoy.c': code(['base', 'callback']) });
  expect((await mend(box, code('callback') + code('app', ['part']), {}, '-lbase')).added).toEqual(['libpart.a']);
});

it('offers nothing that is not position-independent to a shared library', async () => {
  const box = sandbox();
  const table = { 'table.c': 'int cells[8]; int *table(void) { return cells; }' };
  box.archive('libfixed.a', table, '-fno-pic');
  box.library('libapp.so', code('app', ['table']));
  expect(() => box.library('.try/lib.so', code('app', ['table']), 'libfixed.a')).toThrow(/recompile with -fPIC/);
  const report = await check(box, 'libapp.so');
  expect([causes(report), report.fixes]).toEqual([{ table: 'not-position-independent' }, []]);
  box.archive('far/libpic.a', table);
  expect((await mend(box, code('app', ['table']), { search: ['far'] })).added).toEqual(['libpic.a']);
});

it.each([
  ['fegetround', '-lm'],
  ['omp_get_num_threads', '-fopenmp'],
  ['__cxa_demangle', '-lstdc++'],
])('finds %s in the system, and names it %s', async (symbol, flag) => {
  expect((await mend(sandbox(), code('app', [symbol]))).flags).toEqual([flag]);
});

it('gives a dependency one fix, however many files it breaks', async () => {
  const box = sandbox();
  box.archive('libpart.a', { 'part.c': code('part') });
  box.library('libmid.so', code('mid', ['part']));
  for (const name of ['a', 'b']) box.library(`lib${name}.so`, code(name, ['mid']), '-lmid');
  const report = await check(box, ['liba.so', 'libb.so']);
  expect([report.findings.length, report.fixes.map((fix) => fix.artifact)]).toEqual([2, [box.path('libmid.so')]]);
});

it('does not offer to link another copy of a library that is loaded', async () => {
  const box = sandbox();
  box.library('libdep.so', code('old'));
  box.library('new/libdep.so', code(['old', 'recent']));
  box.library('libapp.so', code('app', ['recent']), 'new/libdep.so');
  expect(box.dlopen('libapp.so')).toMatch(/undefined symbol: recent/);
  const report = await check(box, 'libapp.so', { search: ['new'] });
  expect([report.findings[0].advice, report.fixes]).toEqual([expect.stringMatching(/another copy/), []]);
});

describe.runIf(needs('cmake', 'ninja'))('in a build tree', () => {
  it('takes no object of a shared library or a program for a provider', async () => {
    const box = sandbox();
    box.write('core.c', `__attribute__((visibility("hidden"))) ${code('secret')}${code('core')}`);
    box.write('tool.c', code(['main', 'tool_only']));
    box.write('front.c', code('front', ['core', 'secret', 'tool_only']));
    box.write(
      'CMakeLists.txt',
      `cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_executable(tool tool.c)
      add_library(core SHARED core.c)\nadd_library(front SHARED front.c)\ntarget_link_libraries(front core)`,
    );
    box.sh('cmake -GNinja -Bbuild && ninja -Cbuild');
    const report = await check(box, 'build/libfront.so');
    expect([causes(report), report.fixes]).toEqual([{ secret: 'not-exported', tool_only: 'unknown' }, []]);
  });
});

it('covers with as few options as brute force does', () => {
  const [random, options] = [seeded(1), [...'abcdefg']];
  for (let round = 0; round < 200; round++) {
    const lists = Array.from({ length: 8 }, () => options.filter(() => random.chance(0.35))).filter(
      (list) => list.length > 0,
    );
    const covers = (chosen) => lists.every((list) => list.some((option) => chosen.includes(option)));
    const subsets = Array.from({ length: 128 }, (_, bits) => options.filter((_, place) => bits & (1 << place)));
    const answer = fewestCovering(lists);
    expect([covers(answer), answer.length]).toEqual([true, Math.min(...subsets.filter(covers).map((it) => it.length))]);
  }
});
