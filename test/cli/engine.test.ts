import { expect, it } from 'vitest';
import { code } from '../support/checking';
import { sandbox } from '../support/sandbox';

/** Reports on standard error whether V8 took the code cache, and each change of its flags. */
const SPY = `
  const [v8, vm] = [require('v8'), require('vm')];
  const say = (line) => require('fs').writeSync(2, line + '\\n');
  const { Script } = vm;
  const { setFlagsFromString } = v8;
  if (require('worker_threads').isMainThread) {
    vm.Script = function (source, options) {
      const script = new Script(source, options);
      say('cache ' + (script.cachedDataRejected === false ? 'taken' : 'refused'));
      return script;
    };
    const atStart = v8.cachedDataVersionTag();
    v8.setFlagsFromString = (flags) => {
      setFlagsFromString(flags);
      say(v8.cachedDataVersionTag() === atStart ? 'default flags' : 'other flags');
    };
  }`;

it('starts from the code cache, tunes Node 20 for many files, and gives workers the default flags', () => {
  const box = sandbox();
  box.library('many/libone.so', code('one'));
  box.archive('many/libpart.a', { 'part.c': code('part') });
  box.sh('for i in $(seq 130); do cp many/libone.so many/lib$i.so; done');
  const { status, stderr } = box.cli('--jobs 2 many', { NODE_OPTIONS: `--require ${box.write('spy.js', SPY)}` });
  const changes = process.versions.node.startsWith('20.') ? 'other flags\ndefault flags\n' : '';
  expect([status, stderr]).toEqual([0, `cache taken\n${changes}`]);
});

it('starts the check of a library from a code cache too', () => {
  const box = sandbox();
  box.library('libone.so', code('one'));
  const { status, stderr } = box.cli('libone.so', { NODE_OPTIONS: `--require ${box.write('spy.js', SPY)}` });
  expect([status, stderr]).toEqual([0, expect.stringMatching(/^cache taken\n/)]);
});
