import { existsSync } from 'node:fs';
import { build } from 'esbuild';
import { root } from './tools.mjs';

const ENTRIES = { cli: 'src/cli/main.ts', index: 'src/index.ts', worker: 'src/native/worker.ts' };

export async function bundle() {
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
  });
}
