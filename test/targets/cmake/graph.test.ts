import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { mutations } from '../../support/mutate';
import { Sandbox, sandbox } from '../../support/sandbox';
import { CMAKE, GENERATORS, SOURCES, cmakeTree, open, systemLibrary, touchAfter, writeCMakeProject } from '../support';
import { needs } from '../../support/tools';

const hasTools = needs('cmake', 'ninja', 'make', '/usr/include/zlib.h');

const PROJECT = `
add_subdirectory("third party" "its build")
add_library(a+b SHARED other.c)
set_target_properties(a+b PROPERTIES OUTPUT_NAME plus VERSION 1.2 SOVERSION 1)
target_link_libraries(a+b PUBLIC codec PRIVATE objects z)
add_library(outside SHARED other.c)
set_target_properties(outside PROPERTIES LIBRARY_OUTPUT_DIRECTORY "\${CMAKE_SOURCE_DIR}/../shared libs")
add_library(top STATIC other.c)
target_link_libraries(top PUBLIC a+b)
add_library(archive STATIC other.c)
target_link_libraries(archive PUBLIC codec)
add_library(plugin MODULE other.c)
add_executable(tool main.c)
add_custom_target(generate COMMAND true)
add_dependencies(generate outside)
add_library(generated SHARED other.c)
add_dependencies(generated generate)`;

const FILES = {
  'third party/CMakeLists.txt': 'add_library(codec STATIC "the codec.c")\nadd_library(objects OBJECT ../front.c)\n',
  'third party/the codec.c': `#include "a header.h"\n${SOURCES['codec.c']}`,
  'third party/a header.h': '',
};

const CODEC = 'build/its build/libcodec.a';
const CODEC_OBJECT = 'build/its build/CMakeFiles/codec.dir/the_codec.c.o';
const DROPPED_OBJECT = 'build/its build/CMakeFiles/codec.dir/dropped.c.o';
const LOOSE_OBJECT = 'build/its build/CMakeFiles/objects.dir/__/front.c.o';

describe.runIf(hasTools).each(GENERATORS)('a tree for %s', (generator) => {
  let box;
  beforeAll(() => {
    box = cmakeTree(PROJECT, { files: FILES, generator, box: new Sandbox() });
    box.sh(`cp '${CODEC_OBJECT}' '${DROPPED_OBJECT}'`);
  });
  afterAll(() => box.remove());

  it('names targets whatever their outputs are called', () => {
    const { name, warnings } = open(box);
    const paths = ['build/libplus.so', 'build/libplus.so.1.2', CODEC, LOOSE_OBJECT, 'build/tool', 'build/libnone.a'];
    expect(paths.map(name)).toEqual(['a+b', 'a+b', 'codec', 'objects', 'tool', null]);
    expect(warnings).toEqual([]);
  });

  it('is found through a symlink', () => {
    box.sh('ln -sfn build link');
    expect(open(box).target('link/libplus.so')).toMatchObject({ name: 'a+b', tree: box.path('build') });
  });

  it('owns the outputs that it writes elsewhere', () => {
    const { targets, name } = open(box, 'build');
    const outside = box.path('shared libs/liboutside.so');
    expect([name(outside), targets.treeOf(outside)]).toEqual(['outside', box.path('build')]);
    expect(targets.providerPaths(box.path('build'))).toEqual([box.path('build'), outside]);
    expect(targets.treeOf(systemLibrary(box, 'libz.so'))).toBeNull();
  });

  it('knows what a target links', () => {
    const { targets, target } = open(box);
    const links = (library) => targets.alreadyLinks(target('build/libplus.so'), library);
    const libraries = [box.path(CODEC), systemLibrary(box, 'libz.so'), systemLibrary(box, 'libm.so')];
    expect(libraries.map(links)).toEqual([true, true, false]);
    expect(targets.objectsOf(box.path('build/libplus.so')).sort()).toEqual(
      ['build/CMakeFiles/a+b.dir/other.c.o', LOOSE_OBJECT].map((path) => box.path(path)),
    );
  });

  it('tells scratch files from those that it builds', () => {
    const { targets } = open(box);
    const paths = ['build/CMakeFiles/3.25.1/CompilerIdC/a.out', DROPPED_OBJECT, CODEC_OBJECT, CODEC];
    expect(paths.map((path) => targets.isScratch(box.path(path)))).toEqual([true, true, false, false]);
  });

  it.each([
    ['codec', 'top', CODEC, 'build/libtop.a', ['top', 'a+b', 'codec']],
    ['objects', 'a+b', LOOSE_OBJECT, 'build/libplus.so', ['a+b', 'objects']],
    ['outside', 'generated', 'shared libs/liboutside.so', 'build/libgenerated.so', expect.arrayContaining(['outside'])],
    ['codec', 'archive', CODEC, 'build/libarchive.a', null],
    ['top', 'plugin', 'build/libtop.a', 'build/libplugin.so', null],
    ['top', 'tool', 'build/libtop.a', 'build/tool', null],
  ])('offers an edit for %s to link %s only if CMake takes it', (user, provider, userPath, providerPath, chain) => {
    const original = box.read('project/CMakeLists.txt');
    const link = `cmake_policy(SET CMP0079 NEW)\ntarget_link_libraries(${user} PRIVATE ${provider})`;
    const { cycle, edit } = open(box, 'build');
    expect(cycle(userPath, providerPath)).toEqual(chain);
    const offered = edit(userPath, providerPath) !== null;
    box.write('project/CMakeLists.txt', original + link);
    const accepted = box.try(`${CMAKE} -S project -B twin -G '${generator}'`).ok;
    box.write('project/CMakeLists.txt', original);
    expect(offered).toBe(accepted);
  });

  it('survives damage to its files', () => {
    const files =
      generator === 'Ninja'
        ? ['CMakeCache.txt', 'build.ninja', '.ninja_deps']
        : [
            'CMakeFiles/Makefile.cmake',
            'CMakeFiles/Makefile2',
            'CMakeFiles/a+b.dir/link.txt',
            'its build/CMakeFiles/codec.dir/DependInfo.cmake',
          ];
    for (const file of files.map((name) => `build/${name}`)) {
      box.sh(`cp -p '${file}' original`);
      for (const damaged of mutations(readFileSync(box.path(file)), 25)) {
        box.write(file, damaged);
        const { target, edit, stale, warnings } = open(box);
        if (target('build/libtop.a')) edit('build/libtop.a', CODEC);
        expect(stale(CODEC_OBJECT)).toEqual([]);
        // A bug's warning would name no file.
        expect(warnings.filter(({ path }) => path === null)).toEqual([]);
      }
      box.sh(`mv original '${file}'`);
    }
  });

  it('loses its names, and says so once, when its graph is half written', () => {
    const file = box.path(generator === 'Ninja' ? 'build/build.ninja' : 'build/CMakeFiles/Makefile.cmake');
    const original = box.read(file);
    box.write(file, original.slice(0, original.indexOf('\n', original.length / 2) + 1));
    const { targets, name, warnings } = open(box);
    expect([name(CODEC), name('build/libplus.so'), targets.isScratch(box.path(LOOSE_OBJECT))]).toEqual([
      null,
      null,
      false,
    ]);
    expect(warnings).toEqual([{ path: file, message: expect.stringContaining('cut short') }]);
    box.write(file, original);
  });

  it('calls an object stale when the build tool would compile it again', () => {
    expect(open(box).stale(CODEC_OBJECT, LOOSE_OBJECT)).toEqual([]);
    // Ninja itself loses the headers of an object in a directory with a space.
    const input = `project/third party/${generator === 'Ninja' ? 'the codec.c' : 'a header.h'}`;
    touchAfter(box, input, CODEC_OBJECT, DROPPED_OBJECT);
    expect(open(box).stale(CODEC_OBJECT, LOOSE_OBJECT, DROPPED_OBJECT)).toEqual([
      { object: box.path(CODEC_OBJECT), input: box.path(input) },
    ]);
    expect(box.sh('cmake --build build').match(/Building C object .*/g)).toEqual([
      expect.stringContaining('the_codec'),
    ]);
    expect(open(box).stale(CODEC_OBJECT)).toEqual([]);
  });

  it('keeps its names when it is moved', () => {
    box.sh('mv build moved');
    expect(open(box).name('moved/its build/libcodec.a')).toBe('codec');
    box.sh('mv moved build');
  });
});

it.runIf(hasTools)('keeps the configurations of Ninja Multi-Config apart', () => {
  const box = cmakeTree('add_library(codec STATIC codec.c)\nadd_library(front SHARED front.c)', {
    generator: 'Ninja Multi-Config',
  });
  box.sh('cmake --build build --config Release');
  const { target, targets } = open(box);
  for (const configuration of ['Debug', 'Release']) {
    expect(target(`build/${configuration}/libcodec.a`)).toMatchObject({ name: 'codec', configuration });
    expect(targets.objectsOf(box.path(`build/${configuration}/libfront.so`))).toEqual([
      box.path(`build/CMakeFiles/front.dir/${configuration}/front.c.o`),
    ]);
  }
});

it.runIf(hasTools)('finds the tree of a library that is written among its sources', () => {
  const box = sandbox();
  writeCMakeProject(
    box,
    'project',
    'set(LIBRARY_OUTPUT_PATH ${CMAKE_SOURCE_DIR}/lib)\nadd_library(front SHARED front.c)',
  );
  box.sh(`${CMAKE} -G Ninja -S project -B project/build/release && ninja -C project/build/release`);
  expect(open(box).target('project/lib/libfront.so')).toMatchObject({
    name: 'front',
    tree: box.path('project/build/release'),
  });
});
