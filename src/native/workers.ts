/** The heavy lane: piscina workers, which parse into the run's shared store. */
import { join } from 'node:path';
import type { Piscina } from 'piscina';
import { packageRoot } from '../package-root';
import { restoreEngine } from '../support/engine';
import type { Answer, BatchName, Request } from './addon';
import type { Batch } from './lanes';
import type { Refusal } from './types';

const MAX_DEFAULT_WORKERS = 8;

export class Workers {
  /** piscina queues the pieces, so the workers go on while this thread is busy. */
  readonly width = Infinity;
  private pool: Promise<Piscina> | null = null;
  private isClosed = false;

  constructor(
    private readonly jobs: number | null,
    private readonly signal?: AbortSignal | null,
  ) {}

  pieceSize(items: number): number {
    return Math.min(256, Math.ceil(items / 16));
  }

  run<Name extends BatchName>(batch: Batch<Name>): Promise<Answer<Name>> {
    return this.runSurviving(batch) as Promise<Answer<Name>>;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await (await this.pool)?.destroy();
  }

  /**
   * If a worker's JavaScript dies, its items are tried one by one, and only the one that kills it is lost. Workers are
   * threads: an abort or a segmentation fault in the addon takes the whole process.
   */
  private async runSurviving<Name extends BatchName>(batch: Batch<Name>): Promise<unknown[]> {
    const pool = await (this.pool ??= this.start());
    const [items, argument] = batch.request;
    try {
      return await pool.run(batch);
    } catch (error) {
      this.signal?.throwIfAborted();
      if (this.isClosed) throw error;
      if (items.length === 1) return [deathOfWorker(error)];
      const alone = items.map((item) => this.runSurviving({ ...batch, request: [[item], argument] as Request<Name> }));
      return (await Promise.all(alone)).flat();
    }
  }

  private async start(): Promise<Piscina> {
    restoreEngine();
    const [{ Piscina }, { availableParallelism }] = await Promise.all([import('piscina'), import('node:os')]);
    const threads = this.jobs ?? Math.min(availableParallelism(), MAX_DEFAULT_WORKERS);
    const filename = join(packageRoot, 'dist', 'worker.js');
    // The embedding program's flags, such as a loader or `--eval`, are not meant for these workers.
    const pool = new Piscina({ filename, minThreads: threads, maxThreads: threads, execArgv: [], recordTiming: false });
    // A dying worker also fails its task, which is where that is handled.
    pool.on('error', () => undefined);
    return pool;
  }
}

function deathOfWorker(error: unknown): Refusal {
  const message = `the worker that read this file died (${String(error)})`;
  return { code: 'internal', message, detail: null };
}
