// How long it takes to name a target from a `build.ninja` of LLVM's size.

import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { inScratch, judge, median, ms, range } from './measure.mjs';

const MEGABYTES = 50;
const OBJECTS_PER_LIBRARY = 12;
const LIBRARIES_PER_LINK = 60;
const RUNS = 5;

const directoryOf = (id) => `tools/project/lib/Component${id}`;
const orderOf = (id) => `cmake_object_order_depends_target_Component${id}`;
const libraryOf = (id) => `lib/libComponent${id}.so`;

/** One shared library, in the shape that CMake writes. */
function statementsOf(id) {
  const objectDirectory = `${directoryOf(id)}/CMakeFiles/Component${id}.dir`;
  const objects = range(OBJECTS_PER_LIBRARY).map((index) => `${objectDirectory}/Source${index}.cpp.o`);
  const libraries = range(Math.min(id, LIBRARIES_PER_LINK)).map((back) => libraryOf(id - back - 1));
  const includes = range(8).map((index) => `-I/home/user/llvm-project/project${index}/include`);
  const compile = (object, index) => `
build ${object}: CXX_COMPILER__Component${id}_Release /src/${directoryOf(id)}/Source${index}.cpp || ${orderOf(id)}
  DEFINES = -D_GNU_SOURCE -D__STDC_CONSTANT_MACROS -D__STDC_FORMAT_MACROS -D__STDC_LIMIT_MACROS
  DEP_FILE = ${object}.d
  FLAGS = -fPIC -fno-semantic-interposition -Wall -Wextra -ffunction-sections -O3 -DNDEBUG -fno-rtti -std=c++17
  INCLUDES = ${includes.join(' ')}
  OBJECT_DIR = ${objectDirectory}
`;
  return `
# Object build statements for SHARED_LIBRARY target Component${id}
build ${orderOf(id)}: phony || ${range(libraries.length)
    .map((back) => orderOf(id - back - 1))
    .join(' ')}
${objects.map(compile).join('')}
build ${libraryOf(id)}: CXX_SHARED_LIBRARY_LINKER__Component${id}_Release ${objects.join(' ')} | ${libraries.join(' ')} || ${libraries.join(' ')}
  LINK_LIBRARIES = -Wl,-rpath,"\\$$ORIGIN/../lib" ${libraries.join(' ')}
  OBJECT_DIR = ${objectDirectory}
`;
}

function writeTree(root, megabytes) {
  const parts = [];
  for (let size = 0; size < megabytes * 1e6; size += parts.at(-1).length) parts.push(statementsOf(parts.length));
  writeFileSync(join(root, 'build.ninja'), `${parts.join('')}build clean: CLEAN\n`);
  writeFileSync(join(root, 'CMakeCache.txt'), 'CMAKE_GENERATOR:INTERNAL=Ninja\nCMAKE_HOME_DIRECTORY:INTERNAL=/src\n');
  return parts.length;
}

/** A fresh process names two targets, and then follows the whole graph for the cycle between them. */
function writeProgram(root, libraries) {
  const contents = `import { openTargets } from './src/targets';
    const targets = openTargets({ buildDir: null, warn: ({ message }) => { throw new Error(message); } });
    const start = performance.now();
    const [first, last] = ${JSON.stringify([0, libraries - 1].map((id) => join(root, libraryOf(id))))}.map((path) => targets.targetOf(path));
    const read = performance.now() - start;
    if (targets.cycle(first, last).length !== ${libraries}) throw new Error('wrong cycle');
    console.log(JSON.stringify({ read, withCycle: performance.now() - start }));`;
  const outfile = join(root, 'measure.cjs');
  const resolveDir = fileURLToPath(new URL('../..', import.meta.url));
  buildSync({ stdin: { contents, resolveDir }, bundle: true, platform: 'node', outfile });
  return outfile;
}

export default function ninja() {
  inScratch((root) => {
    const libraries = writeTree(root, MEGABYTES);
    const program = writeProgram(root, libraries);
    const runs = range(RUNS).map(() => JSON.parse(execFileSync(process.execPath, [program], { encoding: 'utf8' })));
    const [read, withCycle] = ['read', 'withCycle'].map((key) => median(runs.map((run) => run[key])));
    const label = `ms to name a target among ${libraries} in ${MEGABYTES} MB`;
    judge(label, read, { atMost: 1000 }, `${ms(withCycle)} with a search of the whole graph for a cycle`);
  });
}
