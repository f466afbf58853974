import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { LinkcheckError } from '../../../src/model/errors';
import { DepsLog } from '../../../src/targets/ninja/deps-log';
import { Manifest } from '../../../src/targets/ninja/manifest';
import { mutations } from '../../support/mutate';
import { sandbox } from '../../support/sandbox';
import { open, touchAfter } from '../support';
import { needs } from '../../support/tools';

const MANIFEST = `# A comment that ends in a dollar: $
builddir = out
name = first
rule cc
  command = gcc -MD -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
rule cc_keeping_depfile
  command = gcc -MD -MF $out.d -c $in -o $out
  depfile = $out.d
build $builddir/a$ b.o: cc $
    \${name}.c | implicit$:$$.txt || order.txt
  flags = -I$$HOME -D$name
name = second
subninja part.ninja
default out/a$ b.o out/second.o
`;

function project() {
  const box = sandbox();
  box.write('build.ninja', MANIFEST);
  box.write('part.ninja', 'build out/$name.o: cc_keeping_depfile $name.c\r\n');
  for (const name of ['first', 'second']) box.write(`${name}.c`, `#include "${name} #$.h"\n`);
  box.sh(`touch 'first #$.h' 'second #$.h' 'implicit:$.txt' order.txt; ninja`);
  return box;
}

it.runIf(needs('ninja'))('reads statements as Ninja does', () => {
  const box = project();
  const [first, second] = new Manifest(box.dir, box.path('build.ninja')).statements;
  expect([first.outputs, first.rule, second.outputs]).toEqual([['out/a b.o'], 'cc', ['out/second.o']]);
  const { inputs, orderOnly } = first.dependencies();
  const [, ...listed] = box.sh(`ninja -t query 'out/a b.o'`).match(/^ {2,}.*/gm);
  expect([...inputs, ...orderOnly, 'outputs:']).toEqual(listed.map((line) => line.replace(/^[ |]+/, '')));
  expect(first.binding('flags')).toMatch(/^-I\$HOME -D/);
});

it.runIf(needs('ninja'))('reads the dependency log as Ninja does', () => {
  const box = project();
  const log = new DepsLog();
  log.load('log', readFileSync(box.path('out/.ninja_deps')));
  expect(log.inputsOf('out/a b.o')).toEqual(box.sh(`ninja -t deps 'out/a b.o'`).match(/(?<=^ {4}).*/gm));
});

it.runIf(needs('ninja')).each([
  ['first #$.h', 'out/a b.o', true],
  ['implicit:$.txt', 'out/a b.o', true],
  ['order.txt', 'out/a b.o', false],
  ['second #$.h', 'out/second.o', true],
])('agrees with Ninja on whether a newer %s makes %s stale', (input, object, isStale) => {
  const box = project();
  touchAfter(box, input, object);
  expect(open(box).stale(object)).toEqual(isStale ? [{ object: box.path(object), input: box.path(input) }] : []);
  expect(box.sh('ninja -n').includes('no work to do')).toBe(!isStale);
});

it.each([
  ['a circular include', 'include build.ninja\n'],
  ['a variable that doubles', `a = x\n${'a = $a$a\n'.repeat(40)}`],
])('stops at %s', (_, text) => {
  const box = sandbox();
  const file = box.write('build.ninja', text);
  expect(() => new Manifest(box.dir, file)).toThrow(expect.objectContaining({ code: 'limit-exceeded' }));
});

it.runIf(needs('ninja'))('refuses damaged files with a typed error', () => {
  const box = project();
  const readManifest = (bytes) =>
    new Manifest(box.dir, box.write('build.ninja', bytes)).statements.map((it) => it.dependencies());
  const readLog = (bytes) => new DepsLog().load('log', bytes);
  for (const [read, original] of [
    [readManifest, MANIFEST],
    [readLog, readFileSync(box.path('out/.ninja_deps'))],
  ]) {
    for (const damaged of mutations(original, 400)) {
      try {
        read(damaged);
      } catch (error) {
        expect(error).toBeInstanceOf(LinkcheckError);
      }
    }
  }
});
