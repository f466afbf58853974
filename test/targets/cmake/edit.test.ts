import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { openTargets } from '../../../src/targets';
import { Sandbox, sandbox } from '../../support/sandbox';
import { cmakeTree, install, loadAfter, open, systemLibrary } from '../support';
import { outcomeOf } from '../../fix/support';
import { needs } from '../../support/tools';

const HELPERS = `
function(plain_library name)
  add_library(\${name} SHARED \${ARGN})
  target_link_libraries(\${name} m)
endfunction()
function(named_library)
  cmake_parse_arguments(ARG "QUIET" "NAME" "SRCS;DEPS" \${ARGN})
  set(full acme_\${ARG_NAME})
  if(ARG_QUIET)
    add_library(\${full} STATIC \${ARG_SRCS})
  else()
    add_library(\${full} SHARED \${ARG_SRCS})
    target_link_libraries(\${full} \${ARG_DEPS})
  endif()
endfunction()
macro(keyword_library name)
  add_library(\${name} SHARED ../front.c)
  target_link_libraries(\${name} \${scope} m)
endmacro()
`;

/** Each is a directory: its code, the target, the line that defines it, and the edit. */
const SHAPES = {
  literal: [
    '# add_library(lit)\nadd_library(lit SHARED ../front.c)',
    'lit',
    2,
    'target_link_libraries(lit PRIVATE codec)',
  ],
  plain: [
    'ADD_LIBRARY(pl SHARED ../front.c)\ntarget_link_libraries(pl # PRIVATE\n m)',
    'pl',
    1,
    'target_link_libraries(pl codec)',
  ],
  project: [
    'project(proj C)\nadd_library(${PROJECT_NAME} SHARED ../front.c)\ntarget_link_libraries(${PROJECT_NAME} ${CMAKE_DL_LIBS})',
    'proj',
    2,
    'target_link_libraries(proj codec)',
  ],
  wrapper: ['\nplain_library(wrapped ../front.c)', 'wrapped', 2, 'target_link_libraries(wrapped codec)'],
  named: ['named_library(NAME x SRCS ../front.c DEPS m)', 'acme_x', 1, 'target_link_libraries(acme_x codec)'],
  macro: ['set(scope PUBLIC)\nkeyword_library(mac)', 'mac', 2, 'target_link_libraries(mac PRIVATE codec)'],
  loop: [
    'foreach(n one two)\n  plain_library(loop_${n} ../front.c)\nendforeach()',
    'loop_two',
    2,
    'target_link_libraries(loop_two codec)',
  ],
  included: ['\ninclude(part.cmake)', 'inc', 2, 'target_link_libraries(inc PRIVATE codec)'],
  afar: ['add_library(afar SHARED ../front.c)', 'afar', 1, 'target_link_libraries(afar codec)'],
  computed: [
    'execute_process(COMMAND printf calc OUTPUT_VARIABLE name)\nplain_library(${name} ../front.c)',
    'calc',
    null,
    'set_property(TARGET calc APPEND PROPERTY LINK_LIBRARIES codec)',
  ],
  either: [
    'if(CMAKE_CURRENT_BINARY_DIR)\n  plain_library(either ../front.c)\nelse()\n  add_library(either SHARED ../front.c)\n  target_link_libraries(either PRIVATE m)\nendif()',
    'either',
    null,
    'set_property(TARGET either APPEND PROPERTY LINK_LIBRARIES codec)',
  ],
};

const hasTools = needs('cmake', 'ninja', 'make', 'pkg-config', '/usr/include/zlib.h');

describe.runIf(hasTools)('the edit for a target', () => {
  const box = new Sandbox();
  const libraryOf = (directory) => `build/${directory}/lib${SHAPES[directory][1]}.so`;
  const editFor = (directory) => open(box).edit(libraryOf(directory), 'build/libcodec.a');
  const directories = Object.keys(SHAPES);
  beforeAll(() => {
    const files = {
      ...Object.fromEntries(directories.map((name) => [`${name}/CMakeLists.txt`, `${SHAPES[name][0]}\n`])),
      'cmake/Helpers.cmake': HELPERS,
      'included/part.cmake': 'add_library(inc SHARED ../front.c)\n',
      'sibling/CMakeLists.txt': 'target_link_libraries(afar m)\n',
    };
    const code = `list(APPEND CMAKE_MODULE_PATH \${CMAKE_SOURCE_DIR}/cmake)
include(Helpers)
add_library(codec STATIC codec.c)
foreach(directory ${directories.join(' ')} sibling)
  add_subdirectory(\${directory})
endforeach()`;
    cmakeTree(code, { files, box });
  });
  afterAll(() => box.remove());

  it.each(directories)('comes from the sources: %s', (directory) => {
    const [, , line, text] = SHAPES[directory];
    expect(editFor(directory)).toEqual({ file: box.path(`project/${directory}/CMakeLists.txt`), line, text });
  });

  it('has the line that the File API records', () => {
    box.write('build/.cmake/api/v1/query/codemodel-v2', '');
    box.sh('cmake build');
    expect(directories.map((name) => editFor(name).line)).toEqual(directories.map((name) => SHAPES[name][2] ?? 2));
  });

  it('falls back on the sources when the reply is damaged', () => {
    box.sh('truncate -s 40 build/.cmake/api/v1/reply/target-lit-*.json');
    const { edit, warnings } = open(box);
    expect(edit(libraryOf('literal'), 'build/libcodec.a').line).toBe(2);
    expect(warnings).toEqual([
      { path: expect.stringContaining('target-lit-'), message: expect.stringContaining('JSON') },
    ]);
  });

  it('works when appended', () => {
    expect(box.dlopen(libraryOf('literal'))).toContain('undefined symbol: decode');
    for (const { file, text } of directories.map(editFor)) box.write(file, `${box.read(file)}${text}\n`);
    box.sh('cmake build && ninja -C build');
    expect(directories.map((name) => box.dlopen(libraryOf(name)))).toEqual(directories.map(() => ''));
  });
});

describe.runIf(hasTools)('an edit that adds a library from outside the tree', () => {
  const vendor = new Sandbox();
  const FRONT = 'add_library(front SHARED front.c)';
  const exported = (name, file, directory) => `add_library(${name} STATIC codec.c)
install(TARGETS ${name} EXPORT ${name} DESTINATION lib)
install(EXPORT ${name} FILE ${file}.cmake NAMESPACE Acme:: DESTINATION lib/cmake/${directory})\n`;
  const provider = (name) => vendor.path(`prefix/lib/lib${name}.a`);
  const withPrefix = { options: `-DCMAKE_PREFIX_PATH=${vendor.path('prefix')}` };

  beforeAll(() => {
    install(vendor, 'prefix', exported('codec', 'AcmeConfig', 'Acme') + exported('jit', 'Parts-jit', 'Parts'));
    const parts =
      'foreach(part ${Parts_FIND_COMPONENTS})\n  include(${CMAKE_CURRENT_LIST_DIR}/Parts-${part}.cmake)\nendforeach()';
    vendor.write('prefix/lib/cmake/Parts/PartsConfig.cmake', parts);
    vendor.sh('cd prefix/lib; cp libcodec.a libhand.a; cp libcodec.a libpack.a');
    vendor.write(
      'prefix/share/hand/hand-config.cmake',
      `get_filename_component(root "\${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
if(NOT TARGET hand::hand)
  add_library(hand::hand STATIC IMPORTED)
  set_property(TARGET hand::hand PROPERTY IMPORTED_LOCATION "\${root}/lib/libhand.a")
endif()`,
    );
    vendor.write(
      'prefix/lib/pkgconfig/packer.pc',
      'Name: p\nDescription: p\nVersion: 1\nLibs: -L${pcfiledir}/.. -lpack\n',
    );
  });
  afterAll(() => vendor.remove());

  function expectEdit(box, library, text, user = 'build/libfront.so') {
    const edit = open(box).edit(user, library);
    const { obstacle } = outcomeOf(box, [edit]).fixes[0];
    expect(obstacle).toBeNull();
    expect(edit.text).toMatch(text);
    expect(loadAfter(box, edit, user)).toBe('');
  }

  it("gives a pkg-config module's name to its library, and to no program or plugin of that stem", () => {
    vendor.sh('cd prefix; mkdir -p bin lib/plugins; cp /bin/true bin/pack; cp /bin/true lib/plugins/pack.so');
    const targets = openTargets({ buildDir: null, warn: () => {} });
    const nameOf = (file) => targets.targetOf(vendor.path(`prefix/${file}`))?.name ?? null;
    expect(['lib/libpack.a', 'bin/pack', 'lib/plugins/pack.so'].map(nameOf)).toEqual(['packer', null, null]);
  });

  it('names an imported target alone where its package is found', () => {
    const box = cmakeTree(`find_package(Acme REQUIRED)\n${FRONT}`, withPrefix);
    expectEdit(box, provider('codec'), /^target_link_libraries\(front PRIVATE Acme::codec\)$/);
  });

  it('finds the package again where only a sibling directory has', () => {
    const files = {
      'a/CMakeLists.txt': 'find_package(Acme REQUIRED)\n',
      'b/CMakeLists.txt': 'add_library(front SHARED ../front.c)\n',
    };
    const box = cmakeTree('add_subdirectory(a)\nadd_subdirectory(b)', { ...withPrefix, files });
    expectEdit(box, provider('codec'), /^find_package\(Acme CONFIG REQUIRED\)\n.*Acme::codec/, 'build/b/libfront.so');
  });

  it.each([
    ['codec', /^find_package\(Acme CONFIG REQUIRED PATHS .*\n.*Acme::codec/],
    ['jit', /^find_package\(Parts CONFIG REQUIRED COMPONENTS jit PATHS .*\n.*Acme::jit/],
    ['hand', /^find_package\(hand .*\n.*hand::hand/],
    ['pack', /PRIVATE \/.*libpack\.a\)$/],
  ])('says where to find a package that the project never asked for: %s', (name, text) => {
    expectEdit(cmakeTree(FRONT), provider(name), text);
  });

  it('puts the find_package of a change beside the others, without a path that the project has already', () => {
    const box = cmakeTree(
      `find_package(Threads)\nset(x 1)\n${FRONT}\ntarget_link_libraries(front PRIVATE m)`,
      withPrefix,
    );
    outcomeOf(box, [open(box).edit('build/libfront.so', provider('codec'))], { fix: true });
    expect(box.read('project/CMakeLists.txt')).toMatch(
      /Threads\)\nfind_package\(Acme CONFIG REQUIRED\)\nset[^]*PRIVATE m Acme::codec\)\n$/,
    );
    box.sh('cmake --build build');
    expect(box.dlopen('build/libfront.so')).toBe('');
  });

  it('uses the target that pkg_check_modules made', () => {
    const box = cmakeTree(
      `find_package(PkgConfig)\npkg_check_modules(P REQUIRED IMPORTED_TARGET packer>=1)\n${FRONT}`,
      withPrefix,
    );
    expect(open(box).name(provider('pack'))).toBe('packer');
    expectEdit(box, provider('pack'), /PRIVATE PkgConfig::P\)$/);
  });

  it.each([
    ['z', ''],
    ['-lz', 'add_library(z STATIC other.c)\nset_target_properties(z PROPERTIES OUTPUT_NAME zed)'],
  ])('names a system library as %s', (item, code) => {
    const files = { 'front.c': 'long zlibCompileFlags(void); long front(void) { return zlibCompileFlags(); }' };
    const box = cmakeTree(`${FRONT}\n${code}`, { files });
    expectEdit(box, [systemLibrary(box, 'libz.so'), '-lz'], `target_link_libraries(front PRIVATE ${item})`);
  });

  it('quotes a path', () => {
    const box = sandbox();
    const library = box.archive('two words/libloose.a', { 'loose.c': 'int decode(void) { return 0; }' });
    expectEdit(cmakeTree(FRONT, { box }), library, `"${library}"`);
  });
});
