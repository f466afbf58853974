import { join } from 'node:path';
import type { Piscina } from 'piscina';
import type { Progress } from '../model/options';
import { packageRoot } from '../package-root';
import { append } from '../support/collections';
import { inBackground } from '../support/promises';
import { callAddon, callInBackground } from './addon';
import type { Refusal } from './types';

/** A call of an addon function that takes `[items, argument]` and gives one answer per item. */
export interface Batch {
  handle: number;
  name: string;
  items: unknown[];
  argument: unknown;
}

export interface MapOptions<T> {
  /** The count to add to, where these items are only a part of the progress that is shown. */
  progress?: Progress;
  /** Is given every answer once, mostly while this thread would otherwise wait for the next. */
  onAnswers?: (answers: (T | Refusal)[]) => void;
}

export interface PoolOptions {
  jobs: number | null;
  signal?: AbortSignal | null;
  onProgress?: ((progress: Progress) => void) | null;
}

/** Workers start once so much work is left that their start is lost in it; docs/performance.md has the measurement. */
const WORTH_WORKERS_MS = 2000;
/** The estimate is not trusted before this much has been measured. */
const SAMPLE_MS = 60;
const MAX_DEFAULT_WORKERS = 8;
/** Fewer items are done before another thread would have woken. */
const WORTH_BACKGROUND = 16;
const MIN_BATCH = 256;
const MAX_BATCH = 1024;

/** Works through per-file calls: a few on this thread, more in the background, and long work on piscina workers. */
export class Pool {
  private workers: Promise<Piscina> | null = null;

  constructor(private readonly options: PoolOptions) {}

  /** The answers come in the order of the items, however the work was shared. */
  async map<T>(whole: Batch, options: MapOptions<T> = {}): Promise<(T | Refusal)[]> {
    const { handle, name, items, argument } = whole;
    const { progress = { done: 0, total: items.length }, onAnswers } = options;
    const size = Math.min(MAX_BATCH, Math.max(MIN_BATCH, Math.ceil(items.length / 6)));
    const answers: (T | Refusal)[] = [];
    const start = Date.now();
    const advance = (count: number): void => {
      progress.done += count;
      this.options.onProgress?.({ ...progress });
    };
    const isHere = !this.isWorthThreads(items.length);
    const running: (T[] | Promise<T[]>)[] = [];
    let sent = 0;
    const send = (): void => {
      if (sent === items.length || this.shouldShare(Date.now() - start, answers.length, items.length)) return;
      const batch = items.slice(sent, sent + size);
      sent += batch.length;
      const request = [batch, argument];
      running.push(isHere ? callAddon(handle, name, request) : inBackground(callInBackground(handle, name, request)));
    };
    send();
    // The listener learns the size of the work while the first batch runs.
    if (items.length > 0) advance(0);
    while (running.length > 0) {
      // A second batch takes up the cores that the first leaves idle while it ends on one large file.
      if (!isHere) send();
      const latest = await (running.shift() as T[] | Promise<T[]>);
      append(answers, latest);
      advance(latest.length);
      if (isHere && Date.now() - start > SAMPLE_MS) await this.pause();
      this.options.signal?.throwIfAborted();
      if (running.length === 0) send();
      onAnswers?.(latest);
    }
    if (sent === items.length) return answers;
    const rest = await this.share<T>({ ...whole, items: items.slice(sent) }, advance);
    onAnswers?.(rest);
    return answers.concat(rest);
  }

  /** Whether the addon may use its own threads. With `--jobs`, only workers add to this one. */
  get usesThreads(): boolean {
    return this.options.jobs === null;
  }

  isWorthThreads(items: number): boolean {
    return this.usesThreads && items >= WORTH_BACKGROUND;
  }

  /** Lets timers and signals run, and stops here if the run was aborted. */
  async pause(): Promise<void> {
    await new Promise(setImmediate);
    this.options.signal?.throwIfAborted();
  }

  async close(): Promise<void> {
    await (await this.workers)?.destroy();
  }

  private shouldShare(elapsed: number, done: number, total: number): boolean {
    if (total - done < 2) return false;
    if (this.options.jobs !== null) return this.options.jobs > 1;
    return done > 0 && elapsed > SAMPLE_MS && (elapsed / done) * (total - done) > WORTH_WORKERS_MS;
  }

  private async start(): Promise<Piscina> {
    const [{ Piscina }, { availableParallelism }] = await Promise.all([import('piscina'), import('node:os')]);
    const threads = this.options.jobs ?? Math.min(availableParallelism(), MAX_DEFAULT_WORKERS);
    const filename = join(packageRoot, 'dist', 'worker.js');
    // The embedding program's flags, such as a loader or `--eval`, are not meant for these workers.
    return new Piscina({ filename, minThreads: threads, maxThreads: threads, execArgv: [], recordTiming: false });
  }

  private async share<T>(whole: Batch, advance: (count: number) => void): Promise<(T | Refusal)[]> {
    const size = Math.min(MIN_BATCH, Math.ceil(whole.items.length / 16));
    const workers = await (this.workers ??= this.start());
    // A dying worker also fails its task, which is where that is handled.
    workers.removeAllListeners('error').on('error', () => undefined);
    const batches: Promise<(T | Refusal)[]>[] = [];
    for (let start = 0; start < whole.items.length; start += size) {
      const items = whole.items.slice(start, start + size);
      batches.push(
        runSurviving<T>((batch) => workers.run(batch), { ...whole, items }, this.options.signal).then((answers) => {
          advance(items.length);
          return answers;
        }),
      );
    }
    return (await untilAborted(Promise.all(batches), this.options.signal)).flat();
  }
}

/** If a worker dies, its items are tried one by one, so that only the one that kills it is lost. */
export async function runSurviving<T>(
  run: (batch: Batch) => Promise<T[]>,
  batch: Batch,
  signal?: AbortSignal | null,
): Promise<(T | Refusal)[]> {
  const alone = (item: unknown): Promise<(T | Refusal)[]> =>
    run({ ...batch, items: [item] }).catch((error: unknown) => [
      { code: 'internal', message: `the worker that read this file died (${String(error)})`, foreign: false },
    ]);
  try {
    return await run(batch);
  } catch {
    return signal?.aborted ? [] : (await Promise.all(batch.items.map(alone))).flat();
  }
}

function untilAborted<T>(work: Promise<T>, signal?: AbortSignal | null): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}
