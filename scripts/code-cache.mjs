/** V8 compiles a function on its first call, so the cache gets its bytecode from a few typical runs. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from './tools.mjs';

export const CODE_CACHE = join(root, 'dist/cli.cache');

/** V8 would refuse bytecode that was saved under other flags. */
const SAVE_ON_EXIT = `
  require('node:v8').setFlagsFromString = () => {};
  const { script } = require('./bin/linkcheck.js');
  process.on('exit', () => require('node:fs').writeFileSync(${JSON.stringify(CODE_CACHE)}, script.createCachedData()));`;

/** The addon is the one library at hand. These copies need another library in place of the unwinder's. */
function writeFaultyCopies(directory) {
  const addon = readFileSync(join(root, 'dist/linkcheck.node'), 'latin1');
  const unwinder = 'libgcc_s.so.1';
  for (const [name, needed] of Object.entries({ absent: 'libgcc_s.so.0', unlinked: 'libm.so.6' })) {
    const copy = addon.replace(unwinder, needed.padEnd(unwinder.length, '\0'));
    writeFileSync(join(directory, `lib${name}.so`), copy, 'latin1');
  }
}

export function writeCodeCache() {
  const faulty = mkdtempSync(join(tmpdir(), 'linkcheck-'));
  try {
    writeFaultyCopies(faulty);
    const runs = [['dist/linkcheck.node'], ['--json', 'dist', faulty, '/bin/sh'], ['--host', '/bin/sh', faulty]];
    for (const args of runs)
      spawnSync(process.execPath, ['-e', SAVE_ON_EXIT, 'linkcheck', '--no-config', ...args], {
        cwd: root,
        stdio: 'ignore',
      });
  } finally {
    rmSync(faulty, { recursive: true, force: true });
  }
}
