/** V8 compiles a function on its first call, so the caches get their bytecode from a few typical runs. */
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { root } from './tools.mjs';

const LOADER = '/lib64/ld-linux-x86-64.so.2';
const systemLibraries = existsSync(LOADER) ? [dirname(realpathSync(LOADER))] : [];
const LIBRARY = join(systemLibraries[0] ?? '/usr/lib', 'libstdc++.so.6');

const SAVE_ON_EXIT = "process.on('exit', require('./bin/linkcheck.js').saveCodeCaches)";

/** The files at hand are the addon, the shell and the system's libraries. A sysroot without libraries makes them faulty. */
const RUNS = [
  [LIBRARY],
  ['--json', 'dist', '/bin/sh', ...systemLibraries],
  ['dist/linkcheck.node'],
  ['--sysroot', 'dist', 'dist/linkcheck.node'],
  ['--json', '--sysroot', 'dist', 'dist', '--search', 'dist'],
];

function succeeds(program, ...args) {
  return spawnSync(program, args, { cwd: root, stdio: 'ignore' }).status === 0;
}

/** Without CMake and Ninja, the code for build trees is compiled when it is first needed. */
function buildTypicalTree(tree) {
  return succeeds('cmake', '-GNinja', '-S', 'fixtures/typical-build', '-B', tree) && succeeds('ninja', '-C', tree);
}

export function writeCodeCaches() {
  const tree = mkdtempSync(join(tmpdir(), 'linkcheck-'));
  try {
    for (const args of buildTypicalTree(tree) ? [...RUNS, [tree], [join(tree, 'libback.so')]] : RUNS)
      succeeds(process.execPath, '-e', SAVE_ON_EXIT, 'linkcheck', '--no-config', ...args);
  } finally {
    rmSync(tree, { recursive: true, force: true });
  }
}
