import { appendFileSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { checkPackage } from '../../src/index';
import { CMakeRunner } from '../../src/packages/cmake/by-running';
import { code, faults } from '../support/checking';
import { mutations } from '../support/mutate';
import { sandbox } from '../support/sandbox';
import { validated } from '../support/schema';
import { needs } from '../support/tools';

const CONFIG = `foreach(component core \${Acme_FIND_COMPONENTS})
  include("\${CMAKE_CURRENT_LIST_DIR}/Acme-\${component}-targets.cmake")
endforeach()\n`;

/** Installs Acme::core, which needs Acme::base, and a component Acme::extra. */
function installed(links) {
  const box = sandbox();
  box.write('src/core.c', code('core', ['base']));
  for (const name of ['base', 'extra']) box.write(`src/${name}.c`, code(name));
  box.write('src/AcmeConfig.cmake', CONFIG);
  box.write(
    'src/CMakeLists.txt',
    `cmake_minimum_required(VERSION 3.20)
     project(Acme C)
     foreach(name core base extra)
       add_library(\${name} STATIC \${name}.c)
     endforeach()
     add_library(Acme::base ALIAS base)
     target_link_libraries(core ${links})
     install(TARGETS core base EXPORT Acme-core-targets DESTINATION lib)
     install(TARGETS extra EXPORT Acme-extra-targets DESTINATION lib)
     install(EXPORT Acme-core-targets NAMESPACE Acme:: DESTINATION lib/cmake/Acme)
     install(EXPORT Acme-extra-targets NAMESPACE Acme:: DESTINATION lib/cmake/Acme)
     install(FILES AcmeConfig.cmake DESTINATION lib/cmake/Acme)`,
  );
  box.sh('cmake -S src -B build -G Ninja && ninja -C build && cmake --install build --prefix usr && rm -r build');
  return box;
}

/** Whether a consumer configures and links. */
function isUsable(box, components = [], prefixes = ['usr']) {
  box.write('user/main.c', code('main', ['core']));
  box.write(
    'user/CMakeLists.txt',
    `cmake_minimum_required(VERSION 3.20)
     project(User C)
     find_package(Acme REQUIRED ${components.join(' ')})
     add_executable(user main.c)
     target_link_libraries(user Acme::core)`,
  );
  const path = prefixes.map((prefix) => box.path(prefix)).join(';');
  return box.try(`cmake --fresh -S user -B user/b -G Ninja '-DCMAKE_PREFIX_PATH=${path}' && ninja -C user/b`).ok;
}

const inspect = async (box, component = [], prefixes = ['usr']) =>
  validated(await checkPackage(prefixes, { cwd: box.dir, config: false, name: 'Acme', component }));

function hideCMake() {
  vi.stubEnv('PATH', '/nonexistent');
  onTestFinished(() => vi.unstubAllEnvs());
}

describe.runIf(needs('cmake', 'ninja'))('beside CMake', () => {
  it.each([
    ['a sound package', 'PRIVATE base', 'true', [], []],
    ['a generator expression', 'INTERFACE $<$<PLATFORM_ID:Linux>:Acme::base>', 'true', ['extra'], []],
    ['an undeclared library', '', 'true', [], ['undefined-symbol base']],
    ['a deleted library', 'base', 'rm usr/lib/libbase.a', [], ['package-missing-file libbase.a']],
    ['a path from the build machine', 'base /gone/libx.a', 'true', [], ['package-missing-file libx.a']],
    ['an unknown library', 'base gone', 'true', [], ['missing-library gone']],
    ['an absent component', 'base', 'true', ['jit'], ['package-missing-component jit']],
  ])('judges %s, and reads the same without CMake', async (_, links, change, components, expected) => {
    const box = installed(links);
    box.sh(change);
    const brief = (report) => faults(report).map((fault) => fault.replace(/\/.*/, (path) => basename(path)));
    expect(isUsable(box, components)).toBe(expected.length === 0);
    expect(brief(await inspect(box, components))).toEqual(expected);
    hideCMake();
    const read = await inspect(box, components);
    expect(brief(read)).toEqual(expected);
    expect(read.warnings[0].message).toMatch(/CMake is not installed.*Undecided/);
  });

  it('gives an edit that works, and writes nothing to the prefix', async () => {
    const box = installed('');
    const listing = () => box.sh('find usr -printf "%p %T@\\n"');
    const before = listing();
    const [{ edit }] = (await inspect(box)).fixes;
    expect([listing(), edit.text]).toEqual([before, expect.stringContaining('INTERFACE_LINK_LIBRARIES Acme::base')]);
    appendFileSync(edit.file, `${edit.text}\n`);
    expect([faults(await inspect(box)), isUsable(box)]).toEqual([[], true]);
  });

  it('points to the hidden copy that has a component, and names those that exist', async () => {
    const box = installed('base');
    box.sh('cp -r usr old && rm old/lib/cmake/Acme/Acme-extra*');
    expect([isUsable(box, ['extra'], ['old', 'usr']), isUsable(box, ['extra'], ['usr', 'old'])]).toEqual([false, true]);
    expect((await inspect(box, ['extra'], ['old', 'usr'])).findings).toMatchObject([
      { rule: 'package-missing-component', advice: expect.stringContaining('It has core.') },
      { rule: 'package-shadowed', advice: expect.stringContaining('The hidden copy has extra') },
    ]);
  });

  it('stops a Config file that never ends', async () => {
    const box = sandbox();
    const config = box.write('usr/lib/cmake/Acme/AcmeConfig.cmake', 'while(TRUE)\nendwhile()\n');
    const runner = new CMakeRunner({ seconds: 2, signal: undefined });
    onTestFinished(() => runner.close());
    const question = { name: 'Acme', prefixes: [box.path('usr')], components: [], knownTargets: [] };
    await expect(runner.evaluate(question, config)).rejects.toMatchObject({ code: 'limit-exceeded', path: config });
  });

  it('makes findings or a typed error of any damaged export file', async () => {
    const box = installed('PRIVATE base $<$<AND:$<CONFIG:Debug>,$<NOT:$<BOOL:0>>>:m>');
    const name = 'usr/lib/cmake/Acme/Acme-core-targets.cmake';
    hideCMake();
    for (const damaged of mutations(box.read(name), 60)) {
      box.write(name, damaged);
      expect(
        (await inspect(box)).errors.map(({ code }) => code),
        damaged.toString(),
      ).not.toContain('internal');
    }
  });
});
