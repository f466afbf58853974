import { expect, it } from 'vitest';
import { code } from '../support/checking';
import { sandbox } from '../support/sandbox';

/** Notes whether V8 took each chunk's code cache, and whether its flags are the defaults as each worker starts. */
const SPY = `
  const [v8, vm, threads] = [require('v8'), require('vm'), require('worker_threads')];
  const say = (line) => require('fs').appendFileSync('seen', line + '\\n');
  const [{ Script }, { Worker }] = [vm, threads];
  const atStart = v8.cachedDataVersionTag();
  const flags = () => (v8.cachedDataVersionTag() === atStart ? 'default flags' : 'other flags');
  if (threads.isMainThread) {
    vm.Script = function (source, options) {
      const script = new Script(source, options);
      say(require('path').basename(options.filename) + (script.cachedDataRejected === false ? ' cached' : ' compiled'));
      return script;
    };
    threads.Worker = class extends Worker {
      constructor(...args) {
        say('a worker under ' + flags());
        super(...args);
      }
    };
    process.on('exit', () => say('the end under ' + flags()));
  }`;

const TUNED = process.versions.node.startsWith('20.') ? 'other flags' : 'default flags';

function watch(box, args) {
  const { status, stderr } = box.cli(args, { NODE_OPTIONS: `--require ${box.write('spy.js', SPY)}` });
  expect(stderr).toBe('');
  return { status, seen: box.read('seen').trimEnd().split('\n') };
}

function manyLibraries() {
  const box = sandbox();
  box.library('many/libone.so', code('one'));
  box.sh('for i in $(seq 130); do cp many/libone.so many/lib$i.so; done');
  return box;
}

it('loads one chunk for a sound library, from its code cache', () => {
  const box = sandbox();
  box.library('libone.so', code('one'));
  const { status, seen } = watch(box, 'libone.so');
  expect([status, seen.slice(0, -1)]).toEqual([0, ['main.js cached']]);
});

it('tunes Node 20 for many files, and still has the caches of the chunks that follow', () => {
  const box = manyLibraries();
  box.library('many/libgap.so', code('user', ['gap']));
  const { status, seen } = watch(box, 'many');
  expect([status, seen.pop()]).toEqual([1, `the end under ${TUNED}`]);
  expect(seen).toContain('diagnose.js cached');
  expect(seen.filter((line) => !line.endsWith(' cached'))).toEqual([]);
});

it('gives workers the default flags', () => {
  const box = manyLibraries();
  box.archive('many/libpart.a', { 'part.c': code('part') });
  const { status, seen } = watch(box, '--jobs 2 many');
  expect([status, [...new Set(seen)]]).toEqual([
    0,
    ['main.js cached', 'a worker under default flags', 'the end under default flags'],
  ]);
});
