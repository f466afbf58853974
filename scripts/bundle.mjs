import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { removeCodeCaches, writeCodeCaches } from './code-cache.mjs';
import { root } from './tools.mjs';

const ENTRIES = {
  cli: 'src/cli/main.ts',
  index: 'src/index.ts',
  worker: 'src/native/worker.ts',
  // For the CMake module.
  'response-files': 'src/linker/command/response-files.ts',
};

/** commander loads node:child_process, which is slow, for subcommands in other executables, of which we have none. */
const commanderSpawnsNothing = {
  name: 'commander-spawns-nothing',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes('/node_modules/commander/') ? { path, namespace: 'unused' } : null,
    );
    onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }));
  },
};

export async function bundle() {
  // V8 would take the old bytecode for any source of the same length.
  removeCodeCaches();
  await build({
    absWorkingDir: root,
    entryPoints: Object.fromEntries(Object.entries(ENTRIES).filter(([, path]) => existsSync(`${root}/${path}`))),
    outdir: 'dist',
    bundle: true,
    platform: 'node',
    target: 'node20',
    // jsonc-parser's main entry is UMD, which cannot be bundled.
    mainFields: ['module', 'main'],
    external: ['piscina'],
    supported: { 'dynamic-import': false },
    plugins: [commanderSpawnsNothing],
  });
  const cli = join(root, 'dist/cli.js');
  // As bin/linkcheck.js calls it. Wrapping it there would copy the text at every start.
  writeFileSync(cli, `(function (require, __dirname) {${toAscii(readFileSync(cli, 'utf8'))}})\n`);
  writeCodeCaches();
}

/** esbuild leaves regular expressions as they are, and one wide character makes the whole file slow to decode. */
function toAscii(text) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[\u0080-\uffff]/g, escaped);
}
