import { readdirSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ROOT, sandbox } from '../support/sandbox';
import { validated } from '../support/schema';
import { needs } from '../support/tools';

const LINKCHECK = `node '${ROOT}/bin/linkcheck.js'`;
const NO_SAY = { NO_COLOR: undefined, FORCE_COLOR: undefined, TERM: 'xterm' };

/** A sandbox with `libgap.so`, which leaves `gap0`, `gap1`... undefined. */
function broken(gaps = 1) {
  const box = sandbox();
  const names = Array.from({ length: gaps }, (_, index) => `gap${index}`);
  box.library('libgap.so', `extern int ${names}; void *all[] = { ${names.map((name) => `&${name}`)} };`);
  return box;
}

const gapsIn = (json) => validated(JSON.parse(json)).findings.filter(({ rule }) => rule === 'undefined-symbol').length;

describe('a report file', () => {
  test('is written in each format asked for, with a word in the log', () => {
    const box = broken();
    const result = box.cli('libgap.so --json --output new/r.json --report sarif=a=b.sarif --report text=r.txt', {
      FORCE_COLOR: '1',
    });
    expect(result).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('1 of 1 file has errors') });
    expect(gapsIn(box.read('new/r.json'))).toBe(1);
    expect(JSON.parse(box.read('a=b.sarif')).version).toBe('2.1.0');
    expect(box.read('r.txt')).toBe(box.cli('libgap.so', NO_SAY).stdout);
  });

  test('may be set in the config, relative to it, and gives way to --json', () => {
    const box = broken();
    box.write('ci/c.json', '{ "format": "junit", "output": "r.xml", "report": ["json=r.json"] }');
    expect(box.cli('libgap.so --config ci/c.json').stdout).toBe('');
    expect(box.read('ci/r.xml')).toContain('<testsuite');
    expect(box.cli('libgap.so --config ci/c.json --json').stdout).toBe(box.read('ci/r.json'));
  });

  test('for a CI platform has paths from the root of the repository', () => {
    const box = broken();
    box.sh('mkdir .git build && mv libgap.so build');
    const { stdout } = box.try(`cd build; ${LINKCHECK} . --format gitlab`);
    expect(JSON.parse(stdout)[0].location.path).toBe('build/libgap.so');
  });

  test('keeps its symlink and its mode', () => {
    const box = broken();
    box.sh('touch old && chmod 640 old && ln -s old link && ln -s unborn dangling');
    box.cli('libgap.so --report json=link --report json=dangling');
    expect([gapsIn(box.read('old')), gapsIn(box.read('unborn'))]).toEqual([1, 1]);
    expect(statSync(box.path('old')).mode & 0o777).toBe(0o640);
  });

  test.each(
    [
      `${LINKCHECK} libgap.so --json --output /dev/stdout`,
      `${LINKCHECK} libgap.so --json --output -`,
      `${LINKCHECK} libgap.so --json --output /dev/fd/3 3>&1 | cat`,
      `mkfifo pipe; cat pipe & ${LINKCHECK} libgap.so --json --output pipe`,
    ].map((command) => [command.replace(LINKCHECK, 'linkcheck'), command]),
  )('may be a stream: %s', (_shown, command) => {
    expect(gapsIn(broken().try(command).stdout)).toBe(1);
  });

  test.each([
    'libgap.so --output libgap.so',
    '. --output libgap.so',
    'explain build.log --output alias',
    'libgap.so --output linkcheck.config.json',
    'libgap.so --baseline b.json --report json=b.json',
    'libgap.so --output same --report json=same',
    'libgap.so --write-baseline libgap.so',
    'libgap.so --output build.log/below',
  ])('costs nothing of the user in: %s', (args) => {
    const box = broken();
    box.write('b.json', '{ "baselineVersion": 1, "findings": [] }');
    box.sh('echo {} >linkcheck.config.json && echo log >build.log && ln -s build.log alias');
    const before = box.sh('cksum *');
    expect(box.cli(args).status).toBe(2);
    expect(box.sh('cksum *')).toBe(before);
  });

  test('is left as it was when the disk is full', () => {
    const box = broken(50);
    box.write('out/r.json', 'old');
    const { status, stderr } = box.try(`trap '' XFSZ; ulimit -f 1; ${LINKCHECK} libgap.so --json --output out/r.json`);
    expect([status, stderr]).toEqual([2, expect.stringContaining('cannot be written')]);
    expect([readdirSync(box.path('out')), box.read('out/r.json')]).toEqual([['r.json'], 'old']);
  });

  test('is whole after Ctrl-C in the middle of writing it', () => {
    const box = broken();
    box.write(
      'interrupt.js',
      `const fs = require('fs'), { renameSync } = fs;
       fs.renameSync = (...names) => { process.kill(process.pid, 'SIGINT'); renameSync(...names); };`,
    );
    const { stdout } = box.try(
      `node -r ./interrupt.js '${ROOT}/bin/linkcheck.js' libgap.so --json --output out/r.json || echo $?`,
    );
    expect(stdout).toBe('130\n');
    expect([readdirSync(box.path('out')), gapsIn(box.read('out/r.json'))]).toEqual([['r.json'], 1]);
  });
});

describe('standard output', () => {
  test('carries a large report whole to a slow reader, and is quiet once the reader has gone', () => {
    const box = broken(2000);
    expect(gapsIn(box.cli('libgap.so --json | { sleep 0.5; cat; }').stdout)).toBe(2000);
    expect(box.cli('libgap.so --json | head -n 1')).toMatchObject({ status: 1, stdout: '{\n', stderr: '' });
  });

  test('is all that a sweep of many files prints, and the same on one thread', () => {
    const box = broken(3);
    box.sh('mkdir many; for i in $(seq 300); do cp libgap.so many/lib$i.so; done');
    const { status, stdout, stderr } = box.cli('--json many');
    expect([status, gapsIn(stdout), stderr]).toEqual([1, 900, '']);
    expect(box.cli('--json --jobs 1 many').stdout).toBe(stdout);
  });

  test('that cannot be written is an error', () => {
    expect(broken().cli('libgap.so --fail-on never >/dev/full').status).toBe(2);
  });

  test.runIf(needs('script'))('has colour on a terminal, or as the environment says', () => {
    const box = broken();
    const onTerminal = (env) => box.try(`script -qec "${LINKCHECK} libgap.so" /dev/null`, { ...NO_SAY, ...env }).stdout;
    const inPipe = (env) => box.cli('libgap.so', { ...NO_SAY, ...env }).stdout;
    const coloured = [onTerminal({}), inPipe({ FORCE_COLOR: '1' })];
    const plain = [
      onTerminal({ NO_COLOR: '1' }),
      onTerminal({ TERM: 'dumb' }),
      inPipe({}),
      inPipe({ FORCE_COLOR: '0' }),
    ];
    for (const text of coloured) expect(text).toContain('\x1b[31m');
    for (const text of plain) expect([text.includes('gap0'), text.includes('\x1b[31m')]).toEqual([true, false]);
  });
});

test('a name that is not UTF-8 works as an argument and as the working directory', () => {
  const box = broken();
  box.sh(`mkdir $'d\\xe9' && mv libgap.so $'d\\xe9/l\\xe9.so'`);
  const { stdout } = box.try(
    `cd $'d\\xe9'; ${LINKCHECK} $'l\\xe9.so' --json --output $'r\\xe9' || cat $'r\\xe9'; cd ..; rm -r d*`,
  );
  expect(gapsIn(stdout)).toBe(1);
});
