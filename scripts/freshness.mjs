import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from './tools.mjs';

function* describe(path) {
  const stats = statSync(join(root, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) yield `${path} ${stats?.size} ${stats?.mtimeMs}`;
  else for (const name of readdirSync(join(root, path)).sort()) yield* describe(join(path, name));
}

/** Runs `make` unless its outputs exist and no input has come, gone or changed since it last succeeded. */
export async function refresh({ name, inputs, outputs, make }) {
  const stamp = join(root, 'dist/.stamps', name);
  const state = createHash('sha256')
    .update([process.version, ...inputs.flatMap((input) => [...describe(input)])].join('\n'))
    .digest('hex');
  const isWhole = [stamp, ...outputs.map((output) => join(root, output))].every((path) => existsSync(path));
  if (isWhole && readFileSync(stamp, 'utf8') === state) return;
  rmSync(stamp, { force: true });
  await make();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, state);
}

/** Whether node_modules holds each package of the lock file, in its version. */
export function hasDependencies() {
  const read = (path) => (existsSync(join(root, path)) ? JSON.parse(readFileSync(join(root, path), 'utf8')) : {});
  const installed = read('node_modules/.package-lock.json').packages ?? {};
  const locked = Object.entries(read('package-lock.json').packages ?? {});
  return locked.every(([path, { version, optional }]) => !path || optional || installed[path]?.version === version);
}
