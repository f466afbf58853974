import { describe, expect, it } from 'vitest';
import { tree } from '../../src/index';
import { check, code, faults, findings, pathOf, program } from '../support/checking';
import { sandbox } from '../support/sandbox';
import { validated } from '../support/schema';
import { needs } from '../support/tools';

const rpath = (path) => `-Wl,--disable-new-dtags,-rpath,'${path}'`;
const runpath = (path) => `-Wl,--enable-new-dtags,-rpath,'${path}'`;

/** `good/libdep.so` defines `dep`, and `bad/libdep.so` does not. */
function twoCopies() {
  const box = sandbox();
  box.library('good/libdep.so', code('dep'));
  box.library('bad/libdep.so', code('other'));
  const top = (flags) => box.library('libtop.so', code('top', ['dep']), `-Lgood -ldep ${flags}`);
  return { box, top };
}

it('searches DT_RPATH before the library path, and DT_RUNPATH after it', async () => {
  const { box, top } = twoCopies();
  const [env, options] = [{ LD_LIBRARY_PATH: box.path('bad') }, { libraryPath: ['bad'] }];
  top(rpath('$ORIGIN/good'));
  expect(box.dlopen('libtop.so', env)).toBe('');
  expect(faults(await check(box, 'libtop.so', options))).toEqual([]);

  top(runpath('${ORIGIN}/good'));
  expect(box.dlopen('libtop.so', env)).toMatch(/undefined symbol: dep/);
  const [finding] = findings(await check(box, 'libtop.so', options), 'undefined-symbol');
  expect(finding.cause).toBe('shadowed-library');
  expect(finding.advice).toMatch(/bad\/libdep\.so.*good\/libdep\.so/);
});

it.each(['bad;good', ':good', 'absent:good'])('splits LD_LIBRARY_PATH=%s as the loader does', (value) => {
  const { box, top } = twoCopies();
  top(runpath('/nowhere'));
  box.sh('cp bad/libdep.so .');
  const env = { LD_LIBRARY_PATH: value };
  expect(box.cli('libtop.so', env).ok).toBe(box.dlopen('libtop.so', env) === '');
});

it('says that DT_RUNPATH does not serve a dependency, and where it looked', async () => {
  const box = sandbox();
  box.library('deps/libleaf.so', code('leaf'));
  box.library('deps/libmid.so', code('mid', ['leaf']), `-Ldeps -lleaf ${runpath('/nowhere')}`);
  box.library('libtop.so', code('top', ['mid']), `-Ldeps -lmid ${runpath('$ORIGIN/deps')}`);
  expect(box.dlopen('libtop.so')).toMatch(/libleaf.so: cannot open/);
  const report = await check(box, 'libtop.so');
  expect(faults(report)).toEqual(['missing-library libleaf.so', 'undefined-symbol leaf']);
  const [missing, symbol] = report.findings;
  expect(missing.advice).toMatch(/RUNPATH of libtop.so does not serve libmid.so/);
  expect(missing.searched[0]).toEqual({
    rule: 'RUNPATH of libmid.so',
    path: '/nowhere/libleaf.so',
    outcome: 'no such file',
  });
  expect(symbol).toMatchObject({ cause: 'library-not-found', library: 'libleaf.so' });
});

it.each([
  ['a dangling link', 'ln -s gone first/libdep.so', true],
  [
    'a library for another machine',
    "cp good/libdep.so first && printf '\\xb7' | dd of=first/libdep.so bs=1 seek=18 conv=notrunc",
    true,
  ],
  ['a link loop', 'ln -s libdep.so first/libdep.so', false],
  ['text', 'yes | head -c 999 >first/libdep.so || true', false],
  ['an empty file', 'touch first/libdep.so', false],
  ['a directory', 'mkdir first/libdep.so', false],
  ['a program', "echo 'int main() {}' | gcc -xc - -o first/libdep.so", false],
  ['an object', "echo 'int dep;' | gcc -c -xc - -o first/libdep.so", false],
])('treats %s on the search path as the loader does', async (_, setUp, loads) => {
  const { box, top } = twoCopies();
  top(runpath('$ORIGIN/first:$ORIGIN/good'));
  box.sh(`mkdir first; ${setUp}`);
  expect(box.dlopen('libtop.so') === '').toBe(loads);
  expect(findings(await check(box, 'libtop.so'), 'missing-library')).toHaveLength(loads ? 0 : 1);
});

it.each(['glibc-hwcaps/x86-64-v2', 'glibc-hwcaps/x86-64-v4', 'tls', 'x86_64', 'tls/x86_64', 'haswell'])(
  'takes a library in %s where the loader does',
  async (subdirectory) => {
    const { box, top } = twoCopies();
    top(runpath('$ORIGIN/bad'));
    box.sh(`mkdir -p bad/${subdirectory} && cp good/libdep.so bad/${subdirectory}`);
    expect((await check(box, 'libtop.so')).ok).toBe(box.dlopen('libtop.so') === '');
  },
);

it('follows a link for the $ORIGIN of a program, but not of a library', async () => {
  const box = sandbox();
  box.library('real/libleaf.so', code('leaf'));
  box.library('real/libmid.so', code('mid', ['leaf']), '-Lreal -lleaf');
  program(box, 'real/app', code('main', ['mid']), `-Lreal -lmid ${runpath('$ORIGIN')}`);
  box.sh('mkdir links && ln -s ../real/app ../real/libmid.so links');
  expect(box.try('links/app').ok).toBe(true);
  expect(faults(await check(box, 'links/app'))).toEqual([]);
  expect(box.dlopen('links/libmid.so')).toMatch(/libleaf.so: cannot open/);
  expect(faults(await check(box, 'links/libmid.so'))).toContain('missing-library libleaf.so');
});

it('lets `..` lead out of the real directory, not out of the link to it', async () => {
  const box = sandbox();
  box.library('deep/lib/libdep.so', code('dep'));
  box.library('deep/plugins/libtop.so', code('top', ['dep']), `-Ldeep/lib -ldep ${runpath('$ORIGIN/../lib')}`);
  box.sh('ln -s deep/plugins plugins');
  expect(box.dlopen('plugins/libtop.so')).toBe('');
  expect(pathOf(await check(box, 'plugins/libtop.so'), 'libdep.so')).toBe(box.path('deep/lib/libdep.so'));
});

it('puts a filtee before its filter, and requires it', async () => {
  const box = sandbox();
  box.library('libreal.so', code(['api', 'extra']));
  box.library('libfilter.so', code('api'), '-Wl,--filter,libreal.so');
  box.library('libtop.so', code('top', ['extra']), '-lfilter');
  const order = [...box.sh('ldd ./libtop.so').matchAll(/^\t(lib\S+) =>/gm)].map(([, name]) => name);
  const report = await check(box, 'libtop.so');
  expect(faults(report)).toEqual([]);
  expect(report.artifacts[0].closure.map(({ name }) => name).filter((name) => name.startsWith('lib'))).toEqual(order);
  box.sh('rm libreal.so');
  expect(box.dlopen('libtop.so')).toMatch(/libreal.so: cannot open/);
  expect(faults(await check(box, 'libtop.so'))).toContain('missing-library libreal.so');
});

it('hides the system directories under -z nodefaultlib, but not the C library, which is loaded already', async () => {
  const box = sandbox();
  box.library('libplain.so', code('a', ['getpid']), '-Wl,-z,nodefaultlib');
  box.library('libwave.so', code('a'), '-lm -Wl,-z,nodefaultlib');
  expect(box.dlopen('libplain.so')).toBe('');
  expect(faults(await check(box, 'libplain.so'))).toEqual([]);
  expect(box.dlopen('libwave.so')).toMatch(/libm.so.6: cannot open/);
  expect(faults(await check(box, 'libwave.so'))).toEqual(['missing-library libm.so.6']);
});

it('requires the interpreter', async () => {
  const box = sandbox();
  program(box, 'app', code('main'), '-Wl,--dynamic-linker=/nowhere/ld.so');
  expect(box.try('./app').ok).toBe(false);
  expect(faults(await check(box, 'app'))).toEqual(['missing-library /nowhere/ld.so']);
});

it('says where a missing library lies', async () => {
  const { box, top } = twoCopies();
  top(runpath('/nowhere'));
  const [missing] = (await check(box, 'libtop.so', { search: ['good'] })).findings;
  expect(missing.advice).toContain(`libdep.so lies in ${box.path('good')}`);
});

it('tells for each library of a tree who asked for it, and which rule found it', async () => {
  const { box, top } = twoCopies();
  top(runpath('$ORIGIN/good'));
  const report = validated(await tree('libtop.so', { cwd: box.dir, config: false }));
  expect(report.tree.map(({ name, foundBy }) => [name, foundBy])).toEqual([
    ['libdep.so', 'RUNPATH of libtop.so'],
    ['libc.so.6', 'ld.so.cache'],
    ['ld-linux-x86-64.so.2', 'the program interpreter'],
  ]);
  box.sh('rm good/libdep.so');
  expect(box.cli('tree libtop.so').status).toBe(1);
});

describe('a sysroot', () => {
  function sysroot() {
    const box = sandbox();
    box.sh(`install -D -t root/lib64 /lib64/ld-linux-x86-64.so.2
      install -D -t root/lib/x86_64-linux-gnu "$(gcc -print-file-name=libc.so.6)"`);
    box.library('root/store/libdep.so', code('dep'));
    program(box, 'root/app', code('main', ['dep']), `-Lroot/store -ldep ${runpath('/opt/lib')}`);
    return box;
  }

  it.each([
    ['an absolute link', '/store', []],
    ['a link that climbs past the top', '../../../../../store', []],
    ['a link to this machine', '$PWD/root/store', ['missing-library libdep.so', 'undefined-symbol dep']],
    ['a link loop', '/opt/lib', ['missing-library libdep.so', 'undefined-symbol dep']],
  ])('keeps %s inside', async (_, target, expected) => {
    const box = sysroot();
    box.sh(`mkdir root/opt && ln -s "${target}" root/opt/lib`);
    expect(faults(await check(box, 'root/app', { sysroot: 'root' }))).toEqual(expected);
  });
});

describe.runIf(needs('musl-gcc'))('musl', () => {
  it('inherits DT_RUNPATH, is its own libm, and takes nothing from glibc', async () => {
    const box = sandbox();
    const library = (name, source, flags = '') =>
      box.sh(`musl-gcc -shared -fPIC -o deps/${name} ${box.write('a.c', source)} ${flags}`);
    box.sh('mkdir deps');
    library('libleaf.so', code('leaf', ['getpid']), '-lm');
    library('libmid.so', code('mid', ['leaf']), '-Ldeps -lleaf');
    program(
      box,
      'app',
      'int mid(void); int main(void) { return !mid(); }',
      `-Ldeps -lmid -Wl,-rpath-link,deps ${runpath('$ORIGIN/deps')}`,
      'musl-gcc',
    );
    expect(box.try('./app').ok).toBe(true);
    expect(faults(await check(box, 'app'))).toEqual([]);

    library('libleaf.so', code('leaf', ['gnu_get_libc_version']));
    expect(box.try('./app').output).toMatch(/gnu_get_libc_version: symbol not found/);
    const report = await check(box, 'app');
    expect(faults(report)).toEqual(['undefined-symbol gnu_get_libc_version']);
    expect(report.findings[0]).toMatchObject({ cause: 'unknown', providers: [] });
  });
});
