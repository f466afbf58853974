/** V8 compiles a function on its first call, so the cache gets its bytecode from a few typical runs. */
import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from './tools.mjs';

export const CODE_CACHE = join(root, 'dist/cli.cache');

const LOADER = '/lib64/ld-linux-x86-64.so.2';
const systemLibraries = existsSync(LOADER) ? [dirname(realpathSync(LOADER))] : [];

/** V8 takes a cache only under the flags that it was saved with, so they must stay as Node starts with them. */
const SAVE_ON_EXIT = `
  require('node:v8').setFlagsFromString = () => {};
  const { saveCodeCache } = require('./bin/linkcheck.js');
  process.on('exit', saveCodeCache);`;

/** The files at hand are the addon, the shell and the system's libraries. A sysroot without libraries makes them faulty. */
const RUNS = [
  ['dist/linkcheck.node'],
  ['--json', 'dist', '/bin/sh', ...systemLibraries],
  ['--sysroot', 'dist', 'dist/linkcheck.node'],
  ['--json', '--sysroot', 'dist', 'dist', '--search', 'dist'],
];

export function writeCodeCache() {
  for (const args of RUNS)
    spawnSync(process.execPath, ['-e', SAVE_ON_EXIT, 'linkcheck', '--no-config', ...args], {
      cwd: root,
      stdio: 'ignore',
    });
}
