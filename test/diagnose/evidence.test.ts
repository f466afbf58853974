import { describe, expect, test } from 'vitest';
import { causes, check, code } from '../support/checking';
import { sandbox } from '../support/sandbox';
import { needs } from '../support/tools';
import { cmakeTree, install } from '../targets/support';

const OP = 'struct Op { static int build(int); static const char *name() { return "op"; } };';
const CALLER = 'int capi() { return Op::build(*Op::name()); }';

describe.runIf(needs('cmake', 'ninja'))('a provider that is not built', () => {
  const targets = `enable_language(CXX)\ninclude_directories(\${CMAKE_BINARY_DIR})\nadd_library(capi SHARED capi.cc)
    add_library(caller EXCLUDE_FROM_ALL caller.cc)\nadd_library(dialect EXCLUDE_FROM_ALL ops.cc)`;

  test.each([
    ['its source', '', { 'op.h': OP, 'ops.cc': '#include "op.h"\nint Op::build(int x) { return x; }' }],
    [
      'the generated code that it includes',
      `file(WRITE \${CMAKE_BINARY_DIR}/Op.h.inc [[${OP}]])\nfile(WRITE \${CMAKE_BINARY_DIR}/Op.cpp.inc "int Op::build(int x) { return x; }")`,
      { 'op.h': '#include "Op.h.inc"', 'ops.cc': '#include "op.h"\n#include "Op.cpp.inc"' },
    ],
  ])('is known by %s, and the command builds it', async (_, generate, files) => {
    const callers = { 'capi.cc': `#include "op.h"\n${CALLER}`, 'caller.cc': `#include "op.h"\n${CALLER}` };
    const box = cmakeTree(`${generate}\n${targets}`, { files: { ...files, ...callers } });
    const { findings, fixes } = await check(box, 'build/libcapi.so');
    expect([findings, fixes]).toMatchObject([
      [{ cause: 'provider-not-built', candidates: [{ target: 'dialect' }] }],
      [],
    ]);
    box.sh(findings[0].advice.split(': ').at(-1));
    expect((await check(box, 'build/libcapi.so')).fixes).toMatchObject([{ add: [{ target: 'dialect' }] }]);
  });

  test('comes before its static twin, for a shared library', async () => {
    const twins = 'add_library(codec SHARED EXCLUDE_FROM_ALL codec.c)\nadd_library(codec-static STATIC codec.c)';
    const { findings } = await check(cmakeTree(`${twins}\nadd_library(front SHARED front.c)`), 'build');
    expect(findings).toMatchObject([{ cause: 'provider-not-built', candidates: [{ target: 'codec' }] }]);
  });

  test.runIf(needs('/usr/include/zlib.h')).each([
    ['int', 'provider-not-built'],
    ['static int', 'missing-dependency'],
  ])("comes before the system's copy, unless its function is static: %s", async (type, cause) => {
    const box = cmakeTree('add_library(front SHARED front.c)\nadd_library(own EXCLUDE_FROM_ALL z.c)', {
      files: { 'front.c': code('front', ['zlibVersion']), 'z.c': `${type} zlibVersion(void) { return 0; }` },
    });
    expect(causes(await check(box, 'build'))).toEqual({ zlibVersion: cause });
  });
});

test("the caller's copy of an inline member is no sign that the rest of the class is there", async () => {
  const box = sandbox();
  box.library('libcapi.so', `${OP}\n${CALLER}`, '', 'c++');
  expect(causes(await check(box, 'libcapi.so'))).toEqual({ 'Op::build(int)': 'unknown' });
});

describe.runIf(needs('cmake', 'ninja'))('the ranking', () => {
  test('finds a library of a package that the project found, by its imported name', async () => {
    const box = sandbox();
    install(
      box,
      'sdk',
      `add_library(codec codec.c)\nadd_library(other other.c)
      install(TARGETS codec other EXPORT S)\ninstall(EXPORT S NAMESPACE S:: FILE SConfig.cmake DESTINATION lib/cmake/S)`,
    );
    box.library('elsewhere/libdecoder.so', code('decode'));
    cmakeTree('find_package(S)\nadd_library(front SHARED front.c)', { box, options: '-DCMAKE_PREFIX_PATH=$PWD/sdk' });
    const { fixes } = await check(box, 'build', { search: ['elsewhere'] });
    expect(fixes).toMatchObject([{ edit: { text: 'target_link_libraries(front PRIVATE S::codec)' } }]);
  });

  test.runIf(needs('/usr/include/zlib.h')).each([
    ['z.cc', 'int zlibVersion() { return 0; }', 'linkage-mismatch'],
    ['z.c', '__attribute__((visibility("hidden"))) int zlibVersion(void) { return 0; }', 'not-exported'],
  ])("puts a near miss in a linked library before the system's definition: %s", async (name, source, cause) => {
    const targets = `enable_language(CXX)\nadd_library(own SHARED ${name})\nadd_library(front SHARED front.c)\ntarget_link_libraries(front own)`;
    const box = cmakeTree(targets, { files: { 'front.c': code('front', ['zlibVersion']), [name]: source } });
    const report = await check(box, 'build');
    expect([causes(report), report.fixes]).toEqual([{ zlibVersion: cause }, []]);
  });
});

const RUNTIME_ONLY = '/usr/lib/x86_64-linux-gnu/libapt-pkg.so.6.0';

test.runIf(needs(RUNTIME_ONLY))('a system library without development files goes by its soname', async () => {
  const box = sandbox();
  const source = 'extern const char *pkgLibVersion; const char *front(void) { return pkgLibVersion; }';
  box.library('libfront.so', source);
  const { fixes } = await check(box, 'libfront.so');
  expect(fixes).toMatchObject([{ flags: [RUNTIME_ONLY], note: expect.stringContaining('development files') }]);
  box.library('libfront.so', source, `${fixes[0].flags[0]} -Wl,-z,defs`);
});

describe('no fix names', () => {
  const many = Array.from({ length: 10 }, (_, index) => `base${index}`);

  test.each([
    ['another release of a linked library', 'more/libbase-14.so', code(['base0', 'decode'])],
    ['the same under another name', 'more/libeverything.so', code([...many, 'decode'])],
    ['a Python extension', 'more/perf.cpython-311-x86_64-linux-gnu.so', code('decode')],
    ["an interpreter's module", 'more/codec.so', code(['luaopen_codec', 'decode'])],
    ["a compiler's sysroot", 'more/x86_64-conda-linux-gnu/sysroot/lib/libcodec.so', code('decode')],
  ])('%s', async (_, path, source) => {
    const box = sandbox();
    box.library('libbase.so', code(many));
    box.library('libfront.so', code('front', ['base0', 'decode']), '-lbase');
    box.library(path, source);
    const { findings, fixes } = await check(box, 'libfront.so', { search: ['more'] });
    expect([findings, fixes]).toMatchObject([[{ symbol: { name: 'decode' }, providers: [] }], []]);
  });

  test.runIf(needs('cmake', 'ninja')).each(['STATIC', 'SHARED'])(
    'another release of a target that the same fix adds: %s',
    async (kind) => {
      const files = { 'base.c': code(many), 'front.c': code('front', ['base0', 'decode']) };
      const box = cmakeTree(`add_library(base ${kind} base.c)\nadd_library(front ${kind} front.c)`, { files });
      box.library('more/libeverything.so', code([...many, 'decode']));
      const { findings, fixes } = await check(box, 'build', { search: ['more'] });
      expect(findings.find(({ symbol }) => symbol.name === 'decode').providers).toEqual([]);
      expect(fixes).toMatchObject([{ add: [{ target: 'base' }], symbols: ['base0'] }]);
    },
  );

  test('a directory of stubs as a run path', async () => {
    const box = sandbox();
    box.library('sdk/stubs/libdriver.so', code('decode'));
    box.library('libfront.so', code('front', ['decode']));
    box.library('libtop.so', code('top', ['decode']), '-Lsdk/stubs -ldriver');
    const { findings, fixes } = await check(box, ['libfront.so', 'libtop.so'], { search: ['sdk'] });
    expect(findings.find(({ rule }) => rule === 'missing-library').advice).not.toContain('stubs');
    expect(fixes).toMatchObject([{ flags: [box.path('sdk/stubs/libdriver.so')], note: null }]);
  });
});
