import { join } from 'node:path';
import type { Piscina } from 'piscina';
import type { Progress } from '../model/options';
import { packageRoot } from '../package-root';
import { append } from '../support/collections';
import { callAddon } from './addon';
import type { Refusal } from './types';

/** A call of an addon function that takes `[items, argument]` and gives one answer per item. */
export interface Batch {
  handle: number;
  name: string;
  items: unknown[];
  argument: unknown;
}

export interface PoolOptions {
  jobs: number | null;
  signal?: AbortSignal | null;
  onProgress?: ((progress: Progress) => void) | null;
}

/** Workers start once this much work is left for one thread; docs/performance.md has the measurement. */
const WORTH_WORKERS_MS = 300;
/** The estimate is not trusted before this much has been measured. */
const SAMPLE_MS = 60;
const MAX_DEFAULT_WORKERS = 8;
const MIN_BATCH = 128;
const MAX_BATCH = 512;

/** Works through per-file calls on this thread, and on piscina workers where that repays their start. */
export class Pool {
  private workers: Promise<Piscina> | null = null;

  constructor(private readonly options: PoolOptions) {}

  /** The answers come in the order of the items, however the work was shared. */
  async map<T>(whole: Batch): Promise<(T | Refusal)[]> {
    const { items } = whole;
    const size = Math.min(MAX_BATCH, Math.max(MIN_BATCH, Math.ceil(items.length / 8)));
    const answers: (T | Refusal)[] = [];
    const start = Date.now();
    let lastPause = start;
    while (answers.length < items.length) {
      if (this.shouldShare(Date.now() - start, answers.length, items.length)) {
        append(answers, await this.share<T>(whole, answers.length));
        break;
      }
      const batch = items.slice(answers.length, answers.length + size);
      append(answers, callAddon<T[]>(whole.handle, whole.name, [batch, whole.argument]));
      this.options.onProgress?.({ done: answers.length, total: items.length });
      if (Date.now() - lastPause > SAMPLE_MS) {
        await this.pause();
        lastPause = Date.now();
      }
    }
    return answers;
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
    return elapsed > SAMPLE_MS && (elapsed / done) * (total - done) > WORTH_WORKERS_MS;
  }

  private async start(): Promise<Piscina> {
    const [{ Piscina }, { availableParallelism }] = await Promise.all([import('piscina'), import('node:os')]);
    const threads = this.options.jobs ?? Math.min(availableParallelism(), MAX_DEFAULT_WORKERS);
    const filename = join(packageRoot, 'dist', 'worker.js');
    // The embedding program's flags, such as a loader or `--eval`, are not meant for these workers.
    return new Piscina({ filename, minThreads: threads, maxThreads: threads, execArgv: [], recordTiming: false });
  }

  private async share<T>(whole: Batch, from: number): Promise<(T | Refusal)[]> {
    const size = Math.min(MIN_BATCH, Math.ceil((whole.items.length - from) / 32));
    const workers = await (this.workers ??= this.start());
    // A dying worker also fails its task, which is where that is handled.
    workers.removeAllListeners('error').on('error', () => undefined);
    let done = from;
    const batches: Promise<(T | Refusal)[]>[] = [];
    for (let start = from; start < whole.items.length; start += size) {
      const items = whole.items.slice(start, start + size);
      batches.push(
        runSurviving<T>((batch) => workers.run(batch), { ...whole, items }, this.options.signal).then((answers) => {
          this.options.onProgress?.({ done: (done += items.length), total: whole.items.length });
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
