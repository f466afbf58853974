import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { rollup } from 'rollup';
import { writeCodeCaches } from './code-cache.mjs';
import { root } from './tools.mjs';

const ENTRIES = {
  index: 'src/index.ts',
  worker: 'src/native/worker.ts',
  // For the CMake module.
  'response-files': 'src/linker/command/response-files.ts',
};

const COMMON = {
  absWorkingDir: root,
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  // jsonc-parser's main entry is UMD, which cannot be bundled.
  mainFields: ['module', 'main'],
  external: ['piscina'],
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
  await build({ ...COMMON, entryPoints: ENTRIES, supported: { 'dynamic-import': false } });
  const directory = join(root, 'dist/cli');
  // V8 would take the old bytecode for any source of the same length.
  rmSync(directory, { recursive: true, force: true });
  mkdirSync(directory);
  // As bin/linkcheck.js calls them. Wrapping them there would copy the text at every start.
  for (const { fileName, code } of await chunksOfCli())
    writeFileSync(join(directory, fileName), `(function (exports, require, __dirname) {${toAscii(code)}})\n`);
  writeCodeCaches();
}

/**
 * All that the command line always needs is one chunk, and each `import()` leads to others. esbuild splits only into ES
 * modules, which have no code cache, and cuts the first chunk into dozens. Rollup makes scripts of them and joins those.
 */
async function chunksOfCli() {
  const options = { entryPoints: ['src/cli/main.ts'], format: 'esm', splitting: true, write: false };
  const { outputFiles } = await build({ ...COMMON, ...options, plugins: [commanderSpawnsNothing] });
  const modules = new Map(outputFiles.map(({ path, text }) => [`./${basename(path)}`, text]));
  const fromEsbuild = { name: 'from-esbuild', resolveId: (id) => modules.has(id) && id, load: (id) => modules.get(id) };
  const program = await rollup({
    input: './main.js',
    plugins: [fromEsbuild],
    preserveEntrySignatures: 'allow-extension',
    treeshake: false,
  });
  const naming = { chunkFileNames: ({ name }) => `${name.replace(/-\w{8}$/, '')}.js`, minifyInternalExports: false };
  const { output } = await program.generate({
    format: 'cjs',
    dynamicImportInCjs: false,
    // Takes what `require` gives as it is. Rollup's copy of it fails on piscina's inherited members.
    interop: 'esModule',
    generatedCode: 'es2015',
    ...naming,
  });
  return output;
}

/** esbuild leaves regular expressions as they are, and one wide character makes the whole file slow to decode. */
function toAscii(text) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[\u0080-\uffff]/g, escaped);
}
