import { expect, it } from 'vitest';
import { callsIn } from '../../src/targets/calls';
import { dependencyPath } from '../../src/targets/dependency-path';
import { parseDepfile } from '../../src/targets/depfile';
import { DebianPackages } from '../../src/targets/dpkg';
import { shellWords } from '../../src/targets/link-line';
import { mutations } from '../support/mutate';
import { sandbox } from '../support/sandbox';
import { systemLibrary } from './support';
import { needs } from '../support/tools';

const COMMAND = String.raw`cc  "a b"'c d' e\ f -D"x=\"y\"" '' "\\ \q"`;
const DEPFILE = 'a\\ b.o c.o: x\\#.c \\\r\n  $$y.h\nx.h:\nc.o: z.h\n';
const CALLS = `lib = static_library('a', # not('this')\n  '''two\nlines''', deps: [dep("b"), 'c'], on = x == 'd')\nlast()`;

it('splits words as the shell does', () => {
  expect(shellWords(COMMAND)).toEqual(sandbox().sh(`printf '%s\\n' ${COMMAND}`).split('\n').slice(0, -1));
});

it('reads the rules of a depfile', () => {
  expect(Object.fromEntries(parseDepfile(DEPFILE))).toEqual({
    'a b.o': ['x#.c', '$y.h'],
    'c.o': ['x#.c', '$y.h', 'z.h'],
    'x.h': [],
  });
});

it('finds calls and their strings', () => {
  const [library, dependency, last] = callsIn(CALLS);
  expect(library).toMatchObject({ function: 'static_library', variable: 'lib', line: 1 });
  expect([library.strings.get('')[0], library.strings.get('deps'), dependency.variable, last.line]).toEqual([
    'a',
    ['c'],
    null,
    4,
  ]);
});

it('makes something of any text', () => {
  for (const [parse, text] of [
    [shellWords, COMMAND],
    [parseDepfile, DEPFILE],
    [callsIn, CALLS],
  ]) {
    for (const damaged of mutations(text, 300)) expect(() => parse(damaged.toString())).not.toThrow();
  }
});

it('takes a quote that never ends to the end of the text', () => {
  expect(shellWords(`${'a'.repeat(100)}"${'b '.repeat(100)}\\`)).toHaveLength(1);
});

it('follows a long chain of dependencies step by step', () => {
  const dependenciesOf = (node) => [50_000, node + 1, 0].filter((next) => next !== node);
  expect(dependencyPath(0, 50_000, dependenciesOf).chain).toHaveLength(50_001);
  expect(dependencyPath(0, 3, (node) => [(node + 1) % 3])).toBeNull();
});

it.runIf(needs('dpkg', '/usr/include/zlib.h'))('names the Debian packages that dpkg names', () => {
  const box = sandbox();
  const paths = ['libz.so', 'libz.a', 'libz.so.1', 'libm.so.6', 'libgcc.a'].map((name) => systemLibrary(box, name));
  const ownerOf = (path) => box.sh(`dpkg -S '*/${path.split('/').slice(-2).join('/')}'`).split(':')[0];
  expect([...new DebianPackages().packagesOf([...paths, box.path('libz.so')])]).toEqual(
    paths.map((path) => [path, ownerOf(path)]),
  );
  expect(new DebianPackages(box.path('none')).packagesOf(paths).size).toBe(0);
});
