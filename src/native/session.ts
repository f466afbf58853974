import { addon, callAddon } from './addon';
import { Pool, type MapOptions, type PoolOptions } from './pool';
import type { Refusal } from './types';

/** One run's native store and workers. The other files of this folder give its calls their types. */
export class Session {
  private readonly handle = addon().beginRun();
  private readonly pool: Pool;

  constructor(options: PoolOptions) {
    this.pool = new Pool(options);
  }

  get usesThreads(): boolean {
    return this.pool.usesThreads;
  }

  call<T>(name: string, request: unknown): T {
    return callAddon<T>(this.handle, name, request);
  }

  /** For a function that takes `[items, argument]` and answers for each item. Long lists go to other threads, and start at once. */
  callForEach<T>(name: string, items: unknown[], argument: unknown, options?: MapOptions<T>): Promise<(T | Refusal)[]> {
    return this.pool.map<T>({ handle: this.handle, name, items, argument }, options);
  }

  /** For a function that starts on a list of items and returns at once. It is left out where it would not pay. */
  callAhead(name: string, items: unknown[]): void {
    if (this.pool.isWorthThreads(items.length)) this.call(name, items);
  }

  /** Lets timers and signals run, and throws if the run was aborted. */
  pause(): Promise<void> {
    return this.pool.pause();
  }

  async close(): Promise<void> {
    try {
      await this.pool.close();
    } finally {
      addon().endRun(this.handle);
    }
  }
}
