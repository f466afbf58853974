import { describe, expect, test } from 'vitest';
import type { Report } from '../../src/index';
import { check, code, faults } from '../support/checking';
import { sandbox } from '../support/sandbox';
import { NEWEST, needs } from '../support/tools';
import { CMAKE, GENERATORS, SOURCES, cmakeTree, install, writeAll, writeCMakeProject } from './support';

const USES_FRONT = { 'main.c': 'int front(void); int main(void) { return front(); }' };
const HIDDEN = `add_library(codec codec.c)
  add_library(front front.c)
  add_executable(app main.c)
  target_link_libraries(app PRIVATE front codec)`;
const EDIT = 'target_link_libraries(front PRIVATE codec)';

const edits = ({ fixes }: Report): (string | undefined)[] => [...new Set(fixes.map(({ edit }) => edit?.text))];

describe.runIf(needs('cmake', 'ninja', 'make'))('a swept CMake tree', () => {
  test.each([...GENERATORS, 'Ninja Multi-Config'])(
    'foretells what a shared build breaks on, with %s',
    async (generator) => {
      const box = cmakeTree(HIDDEN, { files: USES_FRONT, generator });
      const report = await check(box, 'build');
      expect([faults(report), edits(report), report.ok]).toEqual([['undeclared-dependency decode'], [EDIT], true]);
      expect(report.findings[0].referencedBy).toMatchObject([{ member: 'front.c.o', function: 'front' }]);
      const shared = `-DBUILD_SHARED_LIBS=ON -DCMAKE_SHARED_LINKER_FLAGS=-Wl,-z,defs`;
      expect(box.try(`${CMAKE} -GNinja -S project -B twin ${shared} && ninja -C twin`).output).toContain("`decode'");
    },
  );

  test.each([
    ['-g', 2],
    ['-g -gz=zlib-gnu', 2],
    ['-g0', undefined],
  ])('names the line of a use that was compiled with %s', async (flags, line) => {
    const files = { ...USES_FRONT, 'front.c': 'int decode(void);\nint front(void) { return decode(); }' };
    const report = await check(cmakeTree(HIDDEN, { files, options: `-DCMAKE_C_FLAGS='${flags}'` }), 'build');
    const source = line ? { file: expect.stringMatching(/\/front\.c$/), line } : null;
    expect(report.findings[0].referencedBy).toMatchObject([{ function: 'front', target: 'front', source }]);
  });

  test('finds a provider whose index has the name with a version', async () => {
    const codec = 'int current(void) { return 1; } asm(".symver current, decode@@V2");';
    const box = cmakeTree('add_library(codec codec.c)\nadd_library(front front.c)', { files: { 'codec.c': codec } });
    expect(box.sh('nm --print-armap build/libcodec.a')).toContain('decode@@V2 in');
    expect(edits(await check(box, 'build'))).toEqual([EDIT]);
  });

  test.runIf(needs(`${NEWEST}/bin/cmake`)).each(GENERATORS)(
    'reads short object directories, with %s',
    async (generator) => {
      const box = sandbox();
      writeCMakeProject(box, 'project', 'add_subdirectory(sub)\nadd_library(front STATIC front.c)', {
        'sub/CMakeLists.txt': 'add_library(co+dec OBJECT ../codec.c)',
      });
      const options = `-G '${generator}' -DCMAKE_INTERMEDIATE_DIR_STRATEGY=SHORT -DCMAKE_BUILD_TYPE=Debug`;
      box.sh(`PATH=${NEWEST}/bin:$PATH; ${CMAKE} -S project -B build ${options} && cmake --build build`);
      const report = await check(box, 'build');
      expect([report.warnings, edits(report)]).toEqual([[], ['target_link_libraries(front PRIVATE co+dec)']]);
    },
  );

  test.each([
    [
      'an alias in an INTERFACE library',
      'add_library(p::codec ALIAS codec)\nadd_library(i INTERFACE)\ntarget_link_libraries(i INTERFACE $<BUILD_INTERFACE:p::codec>)\ntarget_link_libraries(front PRIVATE i)',
    ],
    ['a cycle', `${EDIT}\ntarget_link_libraries(codec PRIVATE front)`],
    ['code that only CMake can follow', 'cmake_language(EVAL CODE "target_link_libraries(front PRIVATE codec)")'],
    ['a build that does not wait for it', `set_property(TARGET front PROPERTY OPTIMIZE_DEPENDENCIES ON)\n${EDIT}`],
  ])('sees a dependency through %s', async (_, declaration) => {
    const box = cmakeTree(`add_library(codec codec.c)\nadd_library(front front.c)\n${declaration}`);
    const report = await check(box, 'build');
    expect([faults(report), report.warnings, report.summary.checked]).toEqual([[], [], 2]);
    expect(faults(await check(box, 'build/libfront.a'))).toEqual([]);
  });

  test.each([
    ['add_dependencies', 'add_dependencies(front codec)'],
    [
      'a branch that was not taken',
      `execute_process(COMMAND false RESULT_VARIABLE failed)\nif(NOT failed)\n${EDIT}\nendif()`,
    ],
  ])('does not take %s for a link', async (_, declaration) => {
    const box = cmakeTree(`add_library(codec codec.c)\nadd_library(front front.c)\n${declaration}`);
    expect(faults(await check(box, 'build'))).toEqual(['undeclared-dependency decode']);
  });

  test.each(['', 'EXCLUDE_FROM_ALL'])('leaves a callback to the program %s', async (option) => {
    const program = `add_executable(app ${option} main.c codec.c)\ntarget_link_libraries(app front)`;
    const report = await check(cmakeTree(`add_library(front front.c)\n${program}`, { files: USES_FRONT }), 'build');
    expect([faults(report), report.summary.notBuilt]).toEqual([[], option ? 1 : 0]);
  });

  test('judges an object library by itself, unless it is only a part of another', async () => {
    const parts = 'add_library(front OBJECT front.c)\nadd_library(codec OBJECT codec.c)';
    const whole = cmakeTree(`${parts}\nadd_library(whole $<TARGET_OBJECTS:front> $<TARGET_OBJECTS:codec>)`);
    expect(faults(await check(whole, 'build'))).toEqual([]);
    const linked = cmakeTree(`${parts}\nadd_executable(app main.c)\ntarget_link_libraries(app front codec)`);
    expect(edits(await check(linked, 'build'))).toEqual([EDIT]);
  });

  test.runIf(needs('/usr/include/zlib.h'))('knows the libraries of packages, and says where it cannot', async () => {
    const box = sandbox();
    install(
      box,
      'sdk',
      `add_library(codec codec.c)\nadd_library(top other.c)\ntarget_link_libraries(top PRIVATE codec)
      install(TARGETS top codec EXPORT S)\ninstall(EXPORT S NAMESPACE S:: FILE SConfig.cmake DESTINATION lib/cmake/S)`,
    );
    const targets = `find_package(S)\nfind_package(ZLIB)
      add_library(sound front.c z.c)\ntarget_link_libraries(sound S::top ZLIB::ZLIB)
      add_library(lacking z.c)
      execute_process(COMMAND printf z OUTPUT_VARIABLE computed)\nadd_library(doubtful z.c)\ntarget_link_libraries(doubtful \${computed})`;
    cmakeTree(targets, { box, files: { 'z.c': code('z', ['zlibVersion']) }, options: '-DCMAKE_PREFIX_PATH=$PWD/sdk' });
    const report = await check(box, 'build');
    expect([faults(report), edits(report)]).toEqual([
      ['undeclared-dependency zlibVersion'],
      ['target_link_libraries(lacking PRIVATE ZLIB::ZLIB)'],
    ]);
    expect(report.warnings).toEqual([
      { path: box.path('build/libdoubtful.a'), message: expect.stringContaining('undecided') },
    ]);
  });

  describe.each(GENERATORS)('a link that fails, with %s', (generator) => {
    test.each([
      ['add_executable(top main.c)', 'top'],
      ['add_library(top SHARED main.c)\ntarget_link_options(top PRIVATE LINKER:-z,defs)', 'libtop.so'],
    ])('is checked from its objects: %s', async (definition, output) => {
      const box = sandbox();
      const libraries = 'add_library(codec codec.c)\nadd_library(front front.c)';
      writeCMakeProject(
        box,
        'project',
        `${libraries}\n${definition}\ntarget_link_libraries(top PRIVATE front)`,
        USES_FRONT,
      );
      box.sh(`${CMAKE} -S project -B build -G '${generator}' && cmake --build build --target codec`);
      expect(box.try('cmake --build build').output).toContain("undefined reference to `decode'");
      const report = await check(box, 'build');
      expect(report.findings[0]).toMatchObject({ rule: 'undefined-symbol', artifact: box.path(`build/${output}`) });
      expect([edits(report), report.summary.notBuilt]).toEqual([[EDIT], 1]);
      expect(box.cli('build').stdout.match(/Defined in target codec/g)).toHaveLength(1);
    });
  });

  test('raises nothing for a link that would succeed and has not run', async () => {
    const box = cmakeTree(`add_executable(app main.c front.c)
      target_compile_options(app PRIVATE -ffunction-sections)\ntarget_link_options(app PRIVATE LINKER:--gc-sections)
      add_library(plugin MODULE front.c)\nadd_library(other other.c)`);
    box.sh('rm build/app build/libplugin.so');
    const report = await check(box, 'build');
    expect([faults(report), report.summary.notBuilt]).toEqual([[], 2]);
  });
});

test.runIf(needs('meson', 'ninja'))('a swept Meson tree is checked against link_with and dependencies', async () => {
  const box = sandbox();
  writeAll(box, 'project', {
    ...SOURCES,
    'math.c': 'double cbrt(double); double root(double x) { return cbrt(x); }',
    'meson.build': `project('p', 'c')
      codec = static_library('codec', 'codec.c')
      deps = [meson.get_compiler('c').find_library('m')]
      deps += declare_dependency(link_with: codec)
      static_library('sound', 'front.c', 'math.c', dependencies: deps)
      static_library('lacking', 'front.c')\n`,
  });
  box.sh('CC=gcc meson setup build project && ninja -C build');
  const report = await check(box, 'build');
  expect([faults(report), report.warnings]).toEqual([['undeclared-dependency decode'], []]);
  expect(report.fixes).toMatchObject([
    { target: 'lacking', edit: { text: expect.stringContaining('link_with: codec') } },
  ]);
});

test('a swept Bazel tree is checked against deps, where those are spelt out', async () => {
  const box = sandbox();
  const bin = 'base/execroot/w/bazel-out/k8-opt/bin';
  box.write('base/DO_NOT_BUILD_HERE', box.path('workspace'));
  box.write(
    'workspace/p/BUILD',
    `cc_library(name = "codec", srcs = ["codec.c"])
cc_library(name = "unbuilt", srcs = ["other.c"])
cc_library(name = "sound", srcs = ["front.c"], deps = select({"//conditions:default": [":codec"]}))
cc_library(name = "hidden", srcs = ["front.c"], deps = COMMON)
cc_library(name = "lacking", srcs = ["front.c"])\n`,
  );
  box.object(`${bin}/p/_objs/codec/codec.c`, SOURCES['codec.c']);
  for (const name of ['sound', 'hidden', 'lacking']) box.object(`${bin}/p/_objs/${name}/front.c`, SOURCES['front.c']);
  const report = await check(box, bin);
  expect([faults(report), report.summary.notBuilt]).toEqual([['undeclared-dependency decode'], 1]);
  expect(report.fixes).toMatchObject([{ target: '//p:lacking', add: [{ target: '//p:codec' }] }]);
  expect(report.warnings).toMatchObject([{ message: expect.stringContaining('//p:hidden') }]);
});
