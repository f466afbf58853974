import { spawn } from 'node:child_process';
import { expect, it, onTestFinished } from 'vitest';
import { check, code, faults } from '../support/checking';
import { sandbox } from '../support/sandbox';

it.each([
  ['truncated', 'truncate -s 100 libpart.a', 'truncated'],
  ['replaced', 'cp libpart.a new && mv new libpart.a', 'unreadable'],
  ['deleted', 'rm libpart.a', 'not-found'],
])('a file that is %s between two reads is an error of its own', async (_, change, errorCode) => {
  const box = sandbox();
  box.archive('libpart.a', { 'part.c': code('part') });
  box.library('libgap.so', code('f', ['absent']));
  let changes = 0;
  const onProgress = ({ done, total }) => done === total && changes++ === 0 && box.sh(change);
  const report = await check(box, ['libpart.a', 'libgap.so'], { onProgress });
  expect(faults(report)).toEqual([`${errorCode} libpart.a`, 'undefined-symbol absent'].sort());
});

it('never dies of a build that keeps rewriting its files', async () => {
  const box = sandbox();
  const names = Array.from({ length: 3000 }, (_, index) => `f${index}`);
  box.library('whole.so', code(names, ['absent']));
  box.archive('whole.a', { 'part.c': code(names) });
  box.library('out/libsteady.so', code('steady', ['absent']));
  const rewrite = 'for i in 1 2 3 4; do cat whole.so >out/lib$i.so; cat whole.a >new; mv new out/lib$i.a; done';
  const build = spawn('sh', ['-c', `while :; do ${rewrite}; truncate -s 9000 out/lib?.*; done`], { cwd: box.dir });
  const ended = new Promise((resolve) => build.on('close', resolve));
  onTestFinished(() => build.kill() && ended);
  for (let round = 0; round < 60; round++) {
    const { errors, findings } = await check(box, 'out');
    expect(errors.filter(({ code, path }) => code === 'internal' || !/lib\d/.test(path))).toEqual([]);
    expect(findings.some(({ artifact }) => artifact.endsWith('libsteady.so'))).toBe(true);
  }
});
