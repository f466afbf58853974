import { execFileSync } from 'node:child_process';
import { buildSync } from 'esbuild';

const addon = '--release --manifest-path crates/addon/Cargo.toml --output-dir dist --no-js';
execFileSync('node_modules/.bin/napi', ['build', ...addon.split(' ')], { stdio: 'inherit' });
buildSync({
  entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts', worker: 'src/native/worker.ts' },
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: ['piscina'],
  supported: { 'dynamic-import': false },
});
