import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, it } from 'vitest';
import { exitStatus } from '../../src/index';
import { check, code, faults, program } from '../support/checking';
import { sandbox } from '../support/sandbox';

const patched = (offset, byte) => `cp libgood.so bad && printf '${byte}' | dd of=bad bs=1 seek=${offset} conv=notrunc`;

it.each([
  ['a missing file', 'true', 'not-found', /no such file/, false],
  ['an empty file', 'touch bad', 'empty', /empty/, false],
  ['text', 'echo hello >bad', 'not-a-binary', /not an ELF/, false],
  ['a FIFO', 'mkfifo bad', 'not-a-binary', /FIFO/, false],
  ['a link loop', 'ln -s bad bad', 'unreadable', /symbolic links/, false],
  ['another machine', patched(18, '\\xb7'), 'unsupported', /AArch64/, false],
  ['a 32-bit file', patched(4, '\\x01'), 'unsupported', /32-bit/, false],
  ['another system', patched(7, '\\x09'), 'unsupported', /FreeBSD/, false],
  ['Mach-O', "printf '\\xcf\\xfa\\xed\\xfe' >bad", 'unsupported', /Mach-O/, false],
  ['a debug file', 'objcopy --only-keep-debug libgood.so bad', 'unsupported', /debug file/, false],
  ['a cut header', 'head -c 40 libgood.so >bad', 'truncated', /ELF header/, true],
  ['a cut segment', 'head -c 5000 libgood.so >bad', 'truncated', /segment/, true],
  ['cut section headers', 'head -c -10 libgood.so >bad', 'truncated', /section headers/, true],
  ['an impossible field', patched(54, '\\x07'), 'malformed', /program headers/, true],
])('%s is a typed error, and stops no other input', async (_, setUp, errorCode, message, failsASweep) => {
  const box = sandbox();
  box.library('libgood.so', code('a', ['absent']));
  box.sh(setUp);
  const named = await check(box, ['bad', 'libgood.so']);
  expect(named.errors).toEqual([{ path: box.path('bad'), code: errorCode, message: expect.stringMatching(message) }]);
  expect([exitStatus(named), named.findings.length]).toEqual([2, 1]);
  const swept = await check(box, '.');
  expect([swept.errors, swept.findings.length]).toEqual([failsASweep ? named.errors : [], 1]);
});

it('sweeps each library and program once, by its own name', async () => {
  const box = sandbox();
  box.library('lib/libdep.so.1', code('dep'));
  program(box, 'bin/static', code('main'), '-static');
  box.archive('lib/libpart.a', { 'part.c': code('part', ['absent']) });
  box.sh('ln -s libdep.so.1 lib/liba.so; ln -s .. lib/up; objcopy --only-keep-debug bin/static bin/static.debug');
  const report = await check(box, ['.', 'lib']);
  expect([report.artifacts.map(({ path }) => basename(path)).sort(), faults(report)]).toEqual([
    ['libdep.so.1', 'static'],
    [],
  ]);
});

it('reports damaged objects and archives below a directory', async () => {
  const box = sandbox();
  box.library('libgood.so', code('a'));
  box.archive('libcut.a', { 'part.c': code('part') });
  box.archive('libodd.a', { 'part.c': code('part') });
  const odd = readFileSync(box.path('libodd.a'));
  box.write('libodd.a', odd.fill(7, odd.indexOf('\x7fELF') + 58, odd.indexOf('\x7fELF') + 59));
  box.sh('touch empty.o && truncate -s -100 libcut.a');
  expect(faults(await check(box, '.'))).toEqual(['empty empty.o', 'malformed libodd.a', 'truncated libcut.a']);
});

it('never passes a run that checked nothing', async () => {
  const box = sandbox();
  box.archive('static/libpart.a', { 'part.c': code('part') });
  box.library('lib.so', code('a'));
  for (const report of [await check(box, 'static'), await check(box, 'lib.so', { exclude: ['lib.so'] })])
    expect(report.errors).toMatchObject([{ code: 'nothing-to-check' }]);
});

it('reads a file whose name is not UTF-8', async () => {
  const box = sandbox();
  box.library('lib.so', code('a', ['absent']));
  box.sh("mv lib.so $'caf\\xe9.so'");
  expect(faults(await check(box, '.'))).toEqual(['undefined-symbol absent']);
});
