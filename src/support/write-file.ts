import { closeSync, fchmodSync, mkdirSync, openSync, readlinkSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { LinkcheckError, toInputError } from '../model/errors';
import { pathFromBytes, realPath, statOrNull, systemPath } from './paths';
import { MAX_LINKS } from './sysroot';

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Replaces a file in one step, so that a reader, a full disk or Ctrl-C never meets half of it. Missing directories are
 * made, a symlink is written through, and what cannot be replaced (a FIFO, a device, `/dev/fd/3`) is written in place.
 */
export function writeWhole(path: string, text: string): void {
  try {
    const existing = statOrNull(path);
    if (/^\/(dev\/(fd\/|std)|proc\/)/.test(path) || existing?.isFile() === false)
      writeFileSync(systemPath(path), text, { flag: 'a' });
    else replace(followLinks(path), text, existing?.mode);
  } catch (thrown) {
    throw new LinkcheckError('usage', `cannot be written: ${toInputError(thrown).message}`, path);
  }
}

function replace(path: string, text: string, mode: number | undefined): void {
  mkdirSync(systemPath(dirname(path)), { recursive: true });
  deferInterrupts();
  const temporary = systemPath(join(dirname(path), `.linkcheck-${Math.random().toString(36).slice(2)}.tmp`));
  const descriptor = openSync(temporary, 'wx');
  try {
    if (mode !== undefined) fchmodSync(descriptor, mode & 0o777);
    writeFileSync(descriptor, text);
    renameSync(temporary, systemPath(path));
  } catch (thrown) {
    rmSync(temporary, { force: true });
    throw thrown;
  } finally {
    closeSync(descriptor);
  }
}

/** Unlike `realPath`, also leads to a file that does not exist yet. */
export function followLinks(path: string, hops = 0): string {
  if (hops > MAX_LINKS) throw new LinkcheckError('usage', 'too many levels of symbolic links', path);
  let target: Buffer;
  try {
    target = readlinkSync(systemPath(path), 'buffer');
  } catch {
    return path;
  }
  return followLinks(resolve(realPath(dirname(path)), pathFromBytes(target)), hops + 1);
}

let deferring = false;

/** Lets the synchronous code that follows finish before a signal takes its usual effect. */
function deferInterrupts(): void {
  if (deferring) return;
  const release = (): void => {
    deferring = false;
    for (const signal of INTERRUPTS) process.off(signal, deliver);
  };
  const deliver = (signal: NodeJS.Signals): void => {
    release();
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  };
  deferring = true;
  for (const signal of INTERRUPTS) process.prependListener(signal, deliver);
  afterPendingSignals(release);
}

/** A signal reaches its listener when the event loop next polls, which is certain only after two turns. */
export function afterPendingSignals(action: () => void): void {
  if (deferring) setImmediate(() => setImmediate(action));
  else action();
}
