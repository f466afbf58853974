import { describe, expect, it } from 'vitest';
import { causes, check, code, faults, findings, program } from '../support/checking';
import { sandbox } from '../support/sandbox';

it('counts only strong references that a relocation names', async () => {
  const box = sandbox();
  box.library(
    'lib.so',
    `__asm__(".globl unused"); __attribute__((weak)) int optional(void);\n${code('a', ['optional', 'required'])}`,
  );
  expect(box.sh('ldd -r ./lib.so').match(/undefined symbol: \w+/g)).toEqual(['undefined symbol: required']);
  expect(faults(await check(box, 'lib.so'))).toEqual(['undefined-symbol required']);
});

it.each([
  ['a copied variable', 'int thing;', 'extern int thing; int main(void) { return thing; }'],
  [
    'a function whose address it takes',
    code('thing'),
    'int thing(void); int main(void) { int (*volatile f)(void) = thing; return f(); }',
  ],
])('does not take %s for a definition in the program', async (_, definition, main) => {
  const box = sandbox();
  box.library('libdep.so', definition);
  program(box, 'app', main, "-fno-pie -no-pie -ldep -Wl,-rpath,'$ORIGIN'");
  expect(faults(await check(box, 'app'))).toEqual([]);
  box.library('libdep.so', code('other'));
  expect(box.try('./app').output).toMatch(/undefined symbol: thing/);
  expect(faults(await check(box, 'app'))).toEqual(['undefined-symbol thing']);
});

it('binds a shared dependency anew where its user lends it less', async () => {
  const box = sandbox();
  box.library('libengine.so', code('engine', ['on_event']));
  program(box, 'a', code(['on_event']) + code('main', ['engine']), "-lengine -Wl,-rpath,'$ORIGIN'");
  program(box, 'b', code('main', ['engine']), "-lengine -Wl,-rpath,'$ORIGIN',--allow-shlib-undefined");
  expect([box.try('./a').ok, box.try('./b').ok]).toEqual([true, false]);
  for (const order of [
    ['a', 'b'],
    ['b', 'a'],
  ]) {
    const broken = findings(await check(box, order), 'undefined-symbol');
    expect(broken.map((it) => [it.artifact, it.referencedBy[0].path])).toEqual([
      [box.path('b'), box.path('libengine.so')],
    ]);
  }
});

it('warns of an indirect dependency, and notes an unused one', async () => {
  const box = sandbox();
  box.library('libleaf.so', code('leaf'));
  box.library('libidle.so', code('idle'));
  box.library('libmid.so', code('mid', ['leaf']), '-lleaf');
  box.library('libtop.so', code('top', ['mid', 'leaf']), '-lmid -lidle');
  expect(box.dlopen('libtop.so')).toBe('');
  const report = await check(box, 'libtop.so');
  expect(faults(report)).toEqual(['indirect-dependency leaf']);
  expect(findings(report, 'unused-dependency').map((it) => it.library)).toEqual(['libidle.so']);
});

it('does not call a library unused that only a dependency binds to', async () => {
  const box = sandbox();
  box.library('libleaf.so', code('leaf'));
  box.library('libmid.so', code('mid', ['leaf']));
  box.library('libtop.so', code('top', ['mid']), '-lmid -lleaf');
  expect((await check(box, 'libtop.so')).findings).toEqual([]);
});

it('warns of two major versions in one process, and of a link that lies about its version', async () => {
  const box = sandbox();
  box.library('libcodec.so.1', code('codec'));
  box.library('libcodec.so.2', code('codec'));
  box.library('libmid.so', code('mid', ['codec']), 'libcodec.so.2');
  box.library('libtop.so', code('top', ['mid', 'codec']), 'libcodec.so.1 -lmid');
  expect(faults(await check(box, 'libtop.so'))).toEqual(['soname-conflict libcodec.so']);
  box.sh('ln -sf libcodec.so.2 libcodec.so.1');
  expect(faults(await check(box, 'libtop.so'))).toEqual(['soname-mismatch libcodec.so.1']);
});

describe('versions', () => {
  const symver = (name) => `__attribute__((symver("${name}"))) int ${name.replace(/\W/g, '_')}(void) { return 0; }\n`;
  const provide = (box, source, map, flags = '') =>
    box.library('libapi.so', source, map ? `-Wl,--version-script=${box.write('api.map', map)}` : flags);
  const BOTH = 'V1 { global: api; keep; local: *; }; V2 { global: api; } V1;';

  const PROVIDERS = {
    'the default': (box) => provide(box, code('api'), 'V1 { api; };'),
    'a hidden first version': (box) => provide(box, symver('api@V1'), BOTH),
    'a hidden later version': (box) => provide(box, code('keep') + symver('api@V2'), 'V1 { keep; }; V2 { api; } V1;'),
    'a later default': (box) => provide(box, code(['api', 'keep']), 'V1 { keep; }; V2 { api; } V1;'),
    'an old and a new version': (box) => provide(box, symver('api@V1') + symver('api@@V2'), BOTH),
    'no version, beside V1': (box) => provide(box, code(['api', 'keep']), 'V1 { keep; };'),
    'a library without V1': (box) => provide(box, code('api'), 'V2 { api; };'),
    'a library that defines no versions': (box) => provide(box, code('api', ['getpid'])),
    'a library without a version table': (box) => provide(box, code('api'), null, '-nostdlib'),
  };

  describe.each([
    ['api@V1', 'V1 { api; };'],
    ['plain api', null],
  ])('a reference to %s', (_, map) => {
    it.each(Object.keys(PROVIDERS))('fares with %s as it does in the loader', async (provider) => {
      const box = sandbox();
      provide(box, code('api'), map);
      box.library('libtop.so', code('top', ['api']), '-lapi');
      PROVIDERS[provider](box);
      const complaint = box.dlopen('libtop.so');
      const report = await check(box, 'libtop.so');
      expect(findings(report, 'missing-version').length > 0).toBe(/not found|Assertion/.test(complaint));
      expect(report.ok).toBe(!/not found|Assertion|undefined symbol/.test(complaint));
      if (/undefined symbol/.test(complaint)) expect(causes(report)).toEqual({ api: 'version-mismatch' });
    });
  });

  it('checks a shared dependency against each copy of a library that it meets', async () => {
    const box = sandbox();
    for (const version of ['V1', 'V2'])
      box.library(
        `${version}/libapi.so`,
        code('api'),
        `-Wl,--version-script=${box.write('map', `${version} { api; };`)}`,
      );
    box.library('libmid.so', code('mid', ['api']), '-LV2 -lapi');
    for (const version of ['V1', 'V2'])
      box.library(
        `${version}/libtop.so`,
        code('top', ['mid']),
        `-lmid -L${version} -lapi -Wl,-rpath,'$ORIGIN:$ORIGIN/..'`,
      );
    expect([box.dlopen('V2/libtop.so'), box.dlopen('V1/libtop.so')]).toEqual([
      '',
      expect.stringMatching(/V2' not found/),
    ]);
    const report = await check(box, ['V2/libtop.so', 'V1/libtop.so']);
    expect(findings(report, 'missing-version').map((it) => it.artifact)).toEqual([box.path('V1/libtop.so')]);
  });

  it.each([
    ['has another soname', 'other', null],
    ['has no soname', null, null],
    ['has no soname, beside a later file that has it', null, 'libapi.so'],
    ['shares its soname with a later file', 'libapi.so', 'libapi.so'],
  ])('holds a need against the file that is loaded under its name, where that %s', async (_, soname, twinSoname) => {
    const box = sandbox();
    const build = (output, name, version) => {
      const script = box.write('map', `${version} { api; };`);
      box.sh(
        `gcc -shared -fPIC api.c -o ${output} -Wl,--version-script=${script} ${name ? `-Wl,-soname,${name}` : ''}`,
      );
    };
    box.write('api.c', code('api'));
    build('libapi.so', 'libapi.so', 'V2');
    build('libtwin.so', 'libtwin.so', 'V9');
    box.library('libtop.so', code('top', ['api']), "-Wl,--no-as-needed -lapi -ltwin -Wl,-rpath,'$ORIGIN'");
    for (const [own, twin] of [
      ['V1', 'V2'],
      ['V2', 'V1'],
    ]) {
      build('libapi.so', soname, own);
      build('libtwin.so', twinSoname ?? 'libtwin.so', twin);
      expect(/V2' not found/.test(box.dlopen('libtop.so'))).toBe(own === 'V1');
      const lacking = findings(await check(box, 'libtop.so'), 'missing-version').map(({ message }) => message);
      expect(lacking).toEqual(own === 'V1' ? [`${box.path('libapi.so')} lacks version V2`] : []);
    }
  });

  it.each([
    ['GLIBC_2.30', []],
    ['GLIBC_2.4', ['version-too-new gettid']],
    ['GLIBCXX_3.4', []],
  ])('compares with the ceiling %s by number, within its family', async (ceiling, expected) => {
    const box = sandbox();
    box.library('lib.so', code('a', ['gettid']));
    expect(box.sh('nm -D lib.so')).toContain('gettid@GLIBC_2.30');
    expect(faults(await check(box, 'lib.so', { maxVersion: [ceiling] }))).toEqual(expected);
  });
});
