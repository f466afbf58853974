import { describe, expect, test } from 'vitest';
import { nameGlob, pathGlob } from '../../src/policy/globs';
import { seeded } from '../support/mutate';
import { sandbox } from '../support/sandbox';

describe('a name glob', () => {
  test.each([
    ['vendor::*', 'vendor::probe()', true],
    ['vendor::*', 'other::vendor::probe()', false],
    ['foo', 'foobar', false],
    ['a::*', 'a::operator/(int, int)', true],
    ['a::operator[](int)', 'a::operator[](int)', true],
    ['*[abi:cxx11]*', 'name[abi:cxx11]()', true],
    ['*[abi:cxx11]*', 'name()', false],
    ['f(int (&) [3])', 'f(int (&) [3])', true],
    ['lib[a-c].so', 'libb.so', true],
    ['lib[!a-c].so', 'libb.so', false],
    ['libz.so.?', 'libz.so.1', true],
    ['libz.so.?', 'libzxso.1', false],
    ['f(char\\*)', 'f(char*)', true],
    ['f(char\\*)', 'f(char const*)', false],
    ['*{lambda()#1}*', 'g()::{lambda()#1}::operator()', true],
    ['ab*ba', 'aba', false],
  ])('%s on %s is %s', (glob, name, expected) => expect(nameGlob(glob)(name)).toBe(expected));

  test('agrees with the shell', () => {
    const random = seeded(3);
    const word = (parts) => Array.from({ length: 1 + random.below(5) }, () => random.pick(parts)).join('');
    const pairs = Array.from({ length: 2000 }, () => [
      word(['a', 'b', '*', '?', '[ab]', '[!a]']),
      word(['a', 'b', 'c']),
    ]);
    const box = sandbox();
    box.write('pairs', pairs.map((pair) => `${pair.join(' ')}\n`).join(''));
    const verdicts = box.sh('while read -r glob name; do [[ $name == $glob ]] && echo true || echo false; done <pairs');
    expect(pairs.map(([glob, name]) => `${nameGlob(glob)(name)}\n`).join('')).toBe(verdicts);
  });

  test('takes any text, and does not backtrack', () => {
    const random = seeded(4);
    for (let round = 0; round < 5000; round++) {
      const glob = Array.from({ length: random.below(9) }, () => random.pick([...'[[]]--!^\\*?az9_({/é😀'])).join('');
      expect(nameGlob(glob)('a-z')).toBeTypeOf('boolean');
    }
    expect(nameGlob(`${'*a'.repeat(40)}b`)('a'.repeat(100_000))).toBe(false);
  });
});

describe('a path glob', () => {
  const home = '/home/test/my [1] (x)';

  test.each([
    ['build/*.so', `${home}/build/a.so`, true],
    ['build/*.so', `${home}/build/deep/a.so`, false],
    ['build/*.so', `${home}/other/build/a.so`, false],
    ['build/test', `${home}/build/test/deep/a.so`, true],
    ['build/test/', `${home}/build/test`, true],
    ['build/test', `${home}/build/tests/a.so`, false],
    ['build/**', `${home}/build/.libs/a.so`, true],
    ['*.so', `${home}/deep/two\nlines.so`, true],
    ['./*.so', `${home}/deep/a.so`, false],
    ['test', `${home}/lib/a.so`, false],
    ['**/test/**', `${home}/lib/a.so`, false],
    ['**/liba.so', '/elsewhere/liba.so', true],
    ['../out/*.so', '/home/test/out/a.so', true],
    ['*/a.so', '/home/test/a.so', false],
    ['/opt/*/lib', '/opt/x/lib/a.so', true],
    ['lib/{a,b}.so', `${home}/lib/b.so`, true],
    ['lib (old)/[x].so', `${home}/lib (old)/[x].so`, true],
    ['!a.so', `${home}/b.so`, false],
  ])('%s on %j is %s', (glob, path, expected) => expect(pathGlob(glob, home)(path)).toBe(expected));

  test('matches a file that is reached through a symlink to the project', () => {
    const box = sandbox();
    box.sh('mkdir -p real/lib && ln -s real alias');
    expect(pathGlob('lib/*.so', box.path('real'))(box.path('alias/lib/a.so'))).toBe(true);
    expect(pathGlob('lib/*.so', box.path('alias'))(box.path('real/lib/a.so'))).toBe(true);
  });
});
