import { afterAll, expect, it, vi } from 'vitest';
import { check, code, program } from '../support/checking';
import { seeded } from '../support/mutate';
import { sandbox } from '../support/sandbox';
import { needs } from '../support/tools';

const screening = vi.hoisted(() => ({ isOn: true, passed: new Set() }));
vi.mock('../../src/loader/screen', async (original) => ({
  async screen(run, artifacts) {
    if (!screening.isOn) return new Map();
    const sound = await (await original()).screen(run, artifacts);
    screening.passed = new Set(sound.keys());
    return sound;
  },
}));

/** Gives the files that the screen passed, once the report is known to be that of the full check. */
async function passed(box, paths, options = {}) {
  screening.isOn = false;
  const full = await check(box, paths, options);
  screening.isOn = true;
  expect(await check(box, paths, options)).toEqual(full);
  return [...screening.passed].map((path) => path.replace(`${box.dir}/`, '')).sort();
}

const PROJECTS = Number(process.env.LOADER_PROJECTS ?? 12);
const SYSTEM = ['/usr/lib/x86_64-linux-gnu', '/usr/sbin'];
const STEMS = ['p', 'q', 'r', 's', 't'];
const tally = { files: 0, passed: 0 };

/** Two directories of libraries that would all be sound, but for a few of the things that the screen must notice. */
function nearlySoundProject(box, random) {
  const rarely = (value, otherwise) => (random.chance(0.06) ? value : otherwise);
  const assemble = (name, lines) => `as -o one.o ${box.write(name, `.data\n${lines.join('\n')}\n`)}`;
  const defining = (symbols) => symbols.map((it) => `.globl ${it}\n${it}: .quad 0`);
  const versioned = (version) => `--version-script ${box.write(`${version}.map`, `${version} { global: *; };`)}`;
  const commands = ['mkdir a b stubs'];
  for (const stem of STEMS) {
    commands.push(assemble(`${stem}.s`, defining([stem, `${stem}2`])));
    for (const major of [1, 2])
      commands.push(
        `ld -shared -soname lib${stem}.so.${major} ${versioned('V1')} -o stubs/lib${stem}.so.${major} one.o`,
      );
  }
  const files = ['a', 'b'].flatMap((directory) => STEMS.map((stem, rank) => ({ directory, stem, rank })));
  for (const { directory, stem, rank } of files) {
    const needed = STEMS.filter((_, other) => (other < rank ? random.chance(0.5) : rarely(true, false)));
    const used = [...needed.filter(() => rarely(false, true)), ...rarely([random.pick(STEMS)], [])];
    const references = used.filter((it) => it !== stem).map((it) => `.quad ${it}${rarely('2', '')}`);
    const symbols = random.chance(0.7) ? [stem, `${stem}2`] : [stem];
    const path = random.pick(['$ORIGIN', '$ORIGIN', '$ORIGIN/../a', '$ORIGIN/../b:$ORIGIN']);
    const flags = [
      rarely(random.pick(['', `-soname lib${stem}.so.2`]), `-soname lib${stem}.so.1`),
      rarely(random.pick(['', versioned('V0')]), versioned('V1')),
      rarely('', `${rarely('--disable-new-dtags', '--enable-new-dtags')} -rpath '${path}'`),
      rarely(`${random.pick(['-F', '-f'])} lib${random.pick(STEMS)}.so.1`, ''),
      ...needed.map((it) => `stubs/lib${it}.so.${rarely(2, 1)}`),
    ];
    const output = `${directory}/lib${stem}.so`;
    commands.push(assemble(`${directory}${stem}.s`, [...defining(symbols), ...references]));
    commands.push(`ld -shared -o ${output}.1 one.o ${flags.join(' ')}`);
    commands.push(`ld -shared -o ${output}.2 one.o ${flags.join(' ')} -soname lib${stem}.so.2`);
  }
  box.sh(commands.join('\n'));
  return 2 * files.length;
}

it.each(Array.from({ length: PROJECTS }, (_, seed) => seed))('changes no report on project %i', async (seed) => {
  const [box, random] = [sandbox(), seeded(seed)];
  tally.files += nearlySoundProject(box, random);
  const libraryPath = random.pick([[], [], ['b'], ['$ORIGIN/../a']]);
  tally.passed += (await passed(box, ['a', 'b'], { libraryPath })).length;
});

afterAll(() => {
  // The projects must keep exercising both ways.
  expect(tally.passed).toBeGreaterThanOrEqual(tally.files / 8);
  expect(tally.passed).toBeLessThanOrEqual(tally.files * 0.8);
});

it.runIf(needs(...SYSTEM))("changes no report on the system's libraries and programs", async () => {
  expect((await passed(sandbox(), SYSTEM)).length).toBeGreaterThan(100);
});

it('passes no file whose symbols are all met, but by a library that lacks their version', async () => {
  const box = sandbox();
  box.library('libbase.so', code('base'), `-Wl,--version-script,${box.write('new.map', 'NEW { base; };')}`);
  box.library('libtop.so', code('top', ['base']), '-lbase');
  expect(await passed(box, 'libtop.so')).toEqual(['libtop.so']);
  box.library('libbase.so', code(['base', 'other']), `-Wl,--version-script,${box.write('old.map', 'OLD { other; };')}`);
  expect(box.dlopen('libtop.so')).toMatch(/version `NEW' not found/);
  expect(await passed(box, 'libtop.so')).toEqual([]);
});

it('passes no file that is given another major version under the name it asks for', async () => {
  const box = sandbox();
  box.library('libbase.so.1', code('base'));
  box.library('libtop.so', code('top', ['base']), '-l:libbase.so.1');
  box.sh(`mv ${box.library('libbase.so.2', code('base'))} libbase.so.1`);
  expect(await passed(box, 'libtop.so')).toEqual([]);
});

it("passes no file whose RPATH changes what its libraries' own searches find", async () => {
  const box = sandbox();
  box.library('good/libbase.so', code('base'));
  box.library('bad/libbase.so', code('other'));
  box.library('bad/libmid.so', code('mid', ['base']), '-Lgood -lbase -Wl,-rpath-link,good');
  box.library('libtop.so', code('top', ['mid']), "-Lbad -lmid -Wl,--disable-new-dtags,-rpath,'$ORIGIN/bad'");
  expect(box.dlopen('libtop.so', { LD_LIBRARY_PATH: box.path('good') })).toMatch(/undefined symbol: base/);
  expect(await passed(box, ['libtop.so', 'bad/libmid.so'], { libraryPath: ['good'] })).toEqual(['bad/libmid.so']);
});

it('passes a sound program and its libraries, but none that is hosted, preloaded or too new', async () => {
  const box = sandbox();
  box.library('libbase.so', '#include <unistd.h>\nint base(void) { return getpid(); }');
  box.library('libtop.so', `#include <unistd.h>\n${code('top', ['base', 'getpid'])}`, '-lbase');
  program(box, 'app', code('main', ['top']), "-ltop -Wl,-rpath,'$ORIGIN'");
  const all = ['app', 'libbase.so', 'libtop.so'];
  expect(await passed(box, all)).toEqual(all);
  expect(await passed(box, all, { maxVersion: ['GLIBC_2.17'] })).toEqual(['libbase.so', 'libtop.so']);
  expect(await passed(box, all, { preload: ['./libbase.so'] })).toEqual([]);
  expect(await passed(box, all, { hosts: [{ artifacts: 'libtop.so', host: 'gone' }] })).toEqual(['app', 'libbase.so']);
});

it('gives each artifact closure entries of its own, which a caller may change', async () => {
  const box = sandbox();
  box.library('libbase.so', code('base'));
  const users = ['libone.so', 'libtwo.so'];
  for (const name of users) box.library(name, code('top', ['base']), '-nostdlib -lbase');
  expect(await passed(box, users)).toEqual(users);
  const [one, two] = (await check(box, users)).artifacts;
  one.closure[0].path = 'changed';
  expect(two.closure[0].path).toBe(box.path('libbase.so'));
});

it('passes no program whose interpreter is missing', async () => {
  const box = sandbox();
  program(box, 'app', code('main'), '-Wl,--dynamic-linker,/lib64/ld-gone.so');
  expect(await passed(box, 'app')).toEqual([]);
});
