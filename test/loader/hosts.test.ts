import { expect, it } from 'vitest';
import { causes, check, code, faults, findings, program } from '../support/checking';
import { HOST, sandbox } from '../support/sandbox';

const lent = (report) => findings(report, 'host-provided').map((it) => it.symbol.name);

it.each([
  ['PyInit_demo', '_Py_Dealloc'],
  ['napi_register_module_v1', 'uv_version'],
  ['boot_Demo', 'Perl_croak'],
  ['Init_plugin', 'rb_define_module'],
  ['luaopen_demo', 'luaL_checkinteger'],
  ['Pg_magic_func', 'cstring_to_text'],
  ['Pg_magic_func', 'latin2mic_with_table'],
  ['Pg_magic_func', 'CreateExecutorState'],
  ['td_ta_new', 'ps_pdread'],
])('a library that exports %s is excused %s, and nothing else', async (entry, borrowed) => {
  const box = sandbox();
  box.library('plugin.so', code(entry, [borrowed, 'solver_run']));
  box.library('plain.so', code('entry', [borrowed]));
  const report = await check(box, 'plugin.so');
  expect([lent(report), faults(report)]).toEqual([[borrowed], ['undefined-symbol solver_run']]);
  expect(faults(await check(box, 'plain.so'))).toEqual([`undefined-symbol ${borrowed}`]);
});

it('verifies a module against the PostgreSQL server beside it', async () => {
  const box = sandbox();
  program(box, 'bin/postgres', code('rare_api') + HOST, '-rdynamic');
  box.library('lib/module.so', code('Pg_magic_func', ['rare_api']));
  expect(box.try('bin/postgres lib/module.so').ok).toBe(true);
  const report = await check(box, 'lib/module.so');
  expect([report.findings, report.artifacts[0].loadedBy]).toEqual([[], box.path('bin/postgres')]);
});

it('leaves a sanitizer runtime to the program, which must then have it', async () => {
  const box = sandbox();
  box.library('libsum.so', code('sum', ['__asan_init']));
  program(box, 'app', code('main', ['sum']), "-lsum -Wl,-rpath,'$ORIGIN',--allow-shlib-undefined");
  expect(lent(await check(box, 'libsum.so'))).toEqual(['__asan_init']);
  expect(box.try('./app').output).toMatch(/undefined symbol: __asan_init/);
  expect(faults(await check(box, 'app'))).toEqual(['undefined-symbol __asan_init']);
});

it('raises no alarm at a library that does not list the C library, since it loads', async () => {
  const box = sandbox();
  box.library('lib.so', code('a', ['getpid']), '-nostdlib');
  expect(box.dlopen('lib.so')).toBe('');
  const report = await check(box, 'lib.so');
  expect([lent(report), faults(report)]).toEqual([['getpid'], []]);
});

it('lends what a named host exports, and excuses nothing then', async () => {
  const box = sandbox();
  box.library('plugin.so', code('PyInit_demo', ['PyDemo_Call']));
  program(box, 'open', code('PyDemo_Call') + HOST, '-rdynamic');
  program(box, 'closed', code('PyDemo_Call') + HOST);
  expect([box.try('./open ./plugin.so').ok, box.try('./closed ./plugin.so').ok]).toEqual([true, false]);
  expect((await check(box, 'plugin.so', { host: 'open' })).findings).toEqual([]);
  const report = await check(box, 'plugin.so', { host: 'closed' });
  expect(causes(report)).toEqual({ PyDemo_Call: 'not-exported' });
  expect(report.findings[0].advice).toContain('-rdynamic');
});

it.each([
  ['--disable-new-dtags', true],
  ['--enable-new-dtags', false],
])("serves a plugin from the host's path under %s as the loader does", async (tags, loads) => {
  const box = sandbox();
  box.library('lib/libdep.so', code('dep'));
  box.sh(`gcc -shared -fPIC -o plugin.so ${box.write('a.c', code('a', ['dep']))} -Llib -ldep`);
  program(box, 'host', HOST, `-Wl,${tags},-rpath,'$ORIGIN/lib'`);
  expect(box.try('./host ./plugin.so').ok).toBe(loads);
  expect((await check(box, 'plugin.so', { host: 'host' })).ok).toBe(loads);
});

it("blames the host's older copy of a library", async () => {
  const box = sandbox();
  box.library('old/librt2.so', code('base'));
  box.library('new/librt2.so', code(['base', 'recent']));
  box.library('new/plugin.so', code('a', ['recent']), '-Lnew -lrt2');
  program(box, 'host', HOST, "-Lold -lrt2 -Wl,-rpath,'$ORIGIN/old'");
  expect(box.try('./host new/plugin.so').output).toMatch(/undefined symbol: recent/);
  const report = await check(box, 'new/plugin.so', { host: 'host' });
  expect(causes(report)).toEqual({ recent: 'shadowed-library' });
  expect(report.findings[0].advice).toMatch(/host has loaded .*old\/librt2\.so already/);
});

it('counts a preloaded library, by path or by name', async () => {
  const box = sandbox();
  box.library('core/libcore.so', code('core'));
  box.library('ext.so', code('a', ['core', 'fegetround']));
  expect(box.dlopen('ext.so', { LD_PRELOAD: `${box.path('core/libcore.so')} libm.so.6` })).toBe('');
  expect(faults(await check(box, 'ext.so', { preload: ['core/libcore.so', 'libm.so.6'] }))).toEqual([]);
  expect((await check(box, 'ext.so', { preload: ['libnowhere.so'] })).errors).toMatchObject([{ code: 'not-found' }]);
});
