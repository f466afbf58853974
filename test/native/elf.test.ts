import { readFileSync } from 'node:fs';
import elfy from 'elfy';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Files } from '../../src/native/files';
import { Query } from '../../src/native/search';
import { Session } from '../../src/native/session';
import { readLoaderCache } from '../../src/native/system';
import { Root } from '../../src/support/sysroot';
import { check, code, program } from '../support/checking';
import { sandbox } from '../support/sandbox';

function open(path) {
  const session = new Session({ jobs: 1 });
  onTestFinished(() => session.close());
  const files = new Files(session, new Root(null));
  return { session, files, file: files.open(path) };
}

/** elfy goes by the section headers, and our reader by the program headers. */
function accordingToElfy(path) {
  const { type, body } = elfy.parse(readFileSync(path));
  const section = (name) => body.sections.find((it) => it.name === name)?.data;
  const stringAt = (table, offset) => table.toString('utf8', offset, table.indexOf(0, offset));
  const dynamic = section('.dynamic') ?? Buffer.alloc(0);
  const tags = Array.from({ length: dynamic.length / 16 }, (_, n) =>
    [0, 8].map((at) => dynamic.readUInt32LE(16 * n + at)),
  );
  const strings = (tag) => tags.filter(([it]) => it === tag).map(([, value]) => stringAt(section('.dynstr'), value));
  const interpreter = body.programs.find((segment) => segment.type === 'interp');
  const isPie = tags.some(([tag, flags]) => tag === 0x6ffffffb && flags & 0x8000000);
  return {
    markedExecutable: type === 'exec' || isPie,
    interpreter: interpreter ? stringAt(interpreter.data, 0) : null,
    needed: strings(1),
    soname: strings(14)[0] ?? null,
    rpath: strings(15)[0] ?? null,
    runpath: strings(29)[0] ?? null,
  };
}

function exportsAccordingToReadelf(box, path) {
  const rows = box
    .sh(`readelf -W --dyn-syms '${path}'`)
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
  const defined = rows.filter(
    ([number, , , , bind, , section]) => /^\d+:$/.test(number) && bind !== 'LOCAL' && !['UND', 'ABS'].includes(section),
  );
  return defined.map((row) => row[7]).sort();
}

const SAMPLES = {
  'a library with both hash tables': (box) => box.library('lib.so', code('a', ['getpid']), '-lm -Wl,--hash-style=both'),
  'a library with the old hash table and an RPATH': (box) =>
    box.library('lib.so', code(['a', 'b']), '-Wl,--hash-style=sysv,--disable-new-dtags,-rpath,/a:/b'),
  'a library without exports': (box) => box.library('lib.so', 'static int a;', '-nostdlib'),
  'a PIE': (box) => (program(box, 'app', code('main'), '-pie -rdynamic'), box.path('app')),
  'a program at a fixed address': (box) => (program(box, 'app', code('main'), '-no-pie'), box.path('app')),
  'the C library': (box) => box.sh('gcc -print-file-name=libc.so.6').trim(),
  'the C++ library': (box) => box.sh('g++ -print-file-name=libstdc++.so').trim(),
};

describe.each(Object.entries(SAMPLES))('%s', (_, build) => {
  it('has the facts that elfy reads', () => {
    const path = build(sandbox());
    expect(open(path).file).toMatchObject(accordingToElfy(path));
  });

  it('has the exports and versions that readelf lists, and finds each through its hash table', () => {
    const box = sandbox();
    const path = build(box);
    const { session, files, file } = open(path);
    const spell = (hits) =>
      hits
        .map(({ definition }) => definition)
        .filter(({ name, version }) => name !== version)
        .map(({ name, version, isDefault }) => name + (version ? `@${isDefault ? '@' : ''}${version}` : ''))
        .sort();
    const listed = new Query(session, 'prefixes', ['']).searchNow([file]);
    const names = listed.map((hit) => hit.definition.name);
    expect(spell(listed)).toEqual(exportsAccordingToReadelf(box, path));
    expect(spell(new Query(session, 'exact', names).searchNow([file]))).toEqual(spell(listed));

    const needs = box.sh(`readelf -WV '${path}'`).split('Version needs')[1] ?? '';
    const needed = [...needs.matchAll(/Name: (\S+)/g)].map(([, name]) => name);
    expect(files.versionsOf(file).needed.flatMap((group) => group.versions)).toEqual(needed);
  });
});

it('reads the cache as ldconfig lists it', () => {
  const listed = [
    ...sandbox()
      .sh('/sbin/ldconfig -p')
      .matchAll(/^\t(\S+) \(libc6,x86-64.*\) => (.+)$/gm),
  ];
  const { session } = open('/bin/sh');
  expect(readLoaderCache(session, '/etc/ld.so.cache')).toEqual(listed.map(([, name, path]) => [name, path]));
});

it('needs no section headers', async () => {
  const box = sandbox();
  const bytes = readFileSync(box.library('lib.so', code('a', ['absent'])));
  box.write('lib.so', bytes.fill(0, 40, 48).fill(0, 60, 64));
  expect(box.dlopen('lib.so')).toMatch(/undefined symbol: absent/);
  expect((await check(box, 'lib.so')).findings[0].symbol.name).toBe('absent');
});
