import { appendFileSync, statSync, utimesSync } from 'node:fs';
import { openTargets } from '../../src/targets';
import { sandbox } from '../support/sandbox';

export const GENERATORS = ['Ninja', 'Unix Makefiles'];

export const SOURCES = {
  'front.c': 'int decode(void); int front(void) { return decode(); }\n',
  'codec.c': 'int decode(void) { return 0; }\n',
  'other.c': 'int other(void) { return 0; }\n',
  'main.c': 'int main(void) { return 0; }\n',
};

export function writeAll(box, directory, files) {
  for (const [name, text] of Object.entries(files)) box.write(`${directory}/${name}`, text);
}

/** Three lines come before `code`. */
export function writeCMakeProject(box, directory, code, files = {}) {
  const preamble = 'cmake_minimum_required(VERSION 3.16)\nproject(sample C)\nset(CMAKE_POSITION_INDEPENDENT_CODE ON)';
  writeAll(box, directory, { ...SOURCES, ...files, 'CMakeLists.txt': `${preamble}\n${code}\n` });
}

export const CMAKE = 'cmake -DCMAKE_C_COMPILER=gcc';

/** Builds `project` into `build`. */
export function cmakeTree(code, { files = {}, generator = 'Ninja', options = '', box = sandbox() } = {}) {
  writeCMakeProject(box, 'project', code, files);
  box.sh(`${CMAKE} -S project -B build -G '${generator}' ${options} && cmake --build build`);
  return box;
}

/** Builds a project and installs it to `prefix`. */
export function install(box, prefix, code, files = {}) {
  writeCMakeProject(box, `${prefix}-source`, code, files);
  const options = `-DCMAKE_INSTALL_PREFIX="$PWD/${prefix}" -DCMAKE_BUILD_TYPE=Release`;
  box.sh(`${CMAKE} -G Ninja -S ${prefix}-source -B ${prefix}-build ${options}
    ninja -C ${prefix}-build install; rm -r ${prefix}-source ${prefix}-build`);
}

/** `Targets` for a sandbox, with paths relative to it. */
export function open(box, buildDir = null) {
  const warnings = [];
  const targets = openTargets({ buildDir: buildDir && box.path(buildDir), warn: (warning) => warnings.push(warning) });
  const target = (name) => targets.targetOf(box.path(name));
  /** A library is a path, or a pair of a path and a flag. */
  const addition = (library) => {
    const [name, flag = box.path(name)] = [library].flat();
    return { path: box.path(name), target: target(name), flag };
  };
  return {
    targets,
    warnings,
    target,
    name: (path) => target(path)?.name ?? null,
    edit: (user, ...libraries) => targets.edit(target(user), libraries.map(addition)),
    cycle: (user, provider) => targets.cycle(target(user), target(provider)),
    stale: (...objects) => targets.staleObjects(objects.map((object) => box.path(object))),
  };
}

/** Appends an edit and rebuilds. Returns what the loader then says of `library`: nothing, if it loads. */
export function loadAfter(box, edit, library) {
  appendFileSync(edit.file, `${edit.text}\n`);
  box.sh('cmake build && cmake --build build');
  return box.dlopen(library);
}

/** Changes a file's time to just after those of others, without waiting. */
export function touchAfter(box, name, ...others) {
  const time = Math.max(...others.map((other) => statSync(box.path(other)).mtimeMs)) / 1000 + 0.005;
  utimesSync(box.path(name), time, time);
}

export function systemLibrary(box, name) {
  return box.sh(`realpath -s "$(gcc -print-file-name=${name})"`).trim();
}
