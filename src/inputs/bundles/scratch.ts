/** The directory that bundles are unpacked into. It is gone after the run, however that ends. */
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LinkcheckError, toInputError } from '../../model/errors';
import type { Run } from '../../run';

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** One for each run of this process that has a scratch directory. */
const removals = new Set<() => void>();

/** `work` gets a function that makes the directory. */
export async function withScratch<T>({ session, settings }: Run, work: (make: () => string) => Promise<T>): Promise<T> {
  let directory: string | null = null;
  const cancel = (): void => void session.call('cancelUnpacking', null);
  const remove = (): void => {
    cancel();
    if (directory !== null) session.call('removeDirectory', directory);
  };
  if (removals.size === 0) listen('on');
  removals.add(remove);
  settings.signal?.addEventListener('abort', cancel);
  try {
    return await work(() => (directory ??= makeDirectory()));
  } finally {
    settings.signal?.removeEventListener('abort', cancel);
    remove();
    // A signal that came meanwhile reaches its listener within two turns of the event loop, and must not be lost.
    for (let turn = 0; turn < 2; turn++) await new Promise(setImmediate);
    removals.delete(remove);
    if (removals.size === 0) listen('off');
  }
}

function makeDirectory(): string {
  try {
    return mkdtempSync(join(realpathSync(tmpdir()), 'linkcheck-'));
  } catch (thrown) {
    throw scratchError(thrown);
  }
}

export function scratchError(thrown: unknown): LinkcheckError {
  const { code, message } = toInputError(thrown);
  if (['ENOSPC', 'EDQUOT'].includes((thrown as NodeJS.ErrnoException).code ?? ''))
    return new LinkcheckError('limit-exceeded', 'the scratch disk is full; set TMPDIR to a directory with more room');
  if (code === 'internal' || thrown instanceof LinkcheckError) return new LinkcheckError(code, message);
  return new LinkcheckError('unreadable', `it cannot be unpacked into ${tmpdir()} (${message}); set TMPDIR`);
}

function listen(how: 'on' | 'off'): void {
  process[how]('exit', removeAll);
  for (const signal of INTERRUPTS) process[how](signal, interrupt);
}

function removeAll(): void {
  for (const remove of removals) remove();
}

/** A program that handles the signal itself goes on, and so do its runs. */
function interrupt(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 1) return;
  removeAll();
  listen('off');
  process.kill(process.pid, signal);
}
