import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LinkcheckError, type ErrorCode } from '../model/errors';
import { packageRoot } from '../package-root';

type Call = (handle: number, request: string) => string;

interface Addon {
  beginRun(): number;
  callInBackground(handle: number, name: string, request: string): Promise<string>;
  endRun(handle: number): void;
}

type Answer<T> = { Ok: T } | { Err: { code: ErrorCode; message: string } };

let loaded: (Addon & Record<string, Call | undefined>) | undefined;

export function addon(): NonNullable<typeof loaded> {
  if (loaded) return loaded;
  const path = join(packageRoot, 'dist', 'linkcheck.node');
  const module = { exports: {} };
  try {
    process.dlopen(module, path);
  } catch (error) {
    const reason = existsSync(path) && error instanceof Error ? error.message : 'none was built';
    throw new LinkcheckError(
      'unsupported',
      `linkcheck has no native addon for ${process.platform}-${process.arch} (${reason}), so build it here from a clone, with Rust installed.`,
    );
  }
  return (loaded = module.exports as NonNullable<typeof loaded>);
}

/** Calls one of the addon's functions for a run, from any thread. `T` mirrors that function's answer in Rust. */
export function callAddon<T>(handle: number, name: string, request: unknown): T {
  const call = addon()[name];
  if (!call) throw new LinkcheckError('internal', `the native addon has no ${name}: rebuild it`);
  return unwrap(call(handle, JSON.stringify(request)));
}

/** The same for a batch, on the addon's own threads. This one is free meanwhile. */
export async function callInBackground<T>(handle: number, name: string, request: unknown): Promise<T> {
  return unwrap(await addon().callInBackground(handle, name, JSON.stringify(request)));
}

function unwrap<T>(text: string): T {
  const answer = JSON.parse(text) as Answer<T>;
  if ('Err' in answer) throw new LinkcheckError(answer.Err.code, answer.Err.message);
  return answer.Ok;
}
