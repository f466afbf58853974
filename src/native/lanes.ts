/** Where a batch of per-file calls runs. The lane follows from the kind of work and its size, before the work begins. */
import type { Progress } from '../model/options';
import { concatenated } from '../support/collections';
import { inBackground } from '../support/promises';
import { callAddon, callInBackground, type Answer, type BatchName, type Request } from './addon';
import { Workers } from './workers';

export interface Batch<Name extends BatchName = BatchName> {
  handle: number;
  name: Name;
  request: Request<Name>;
}

export interface BatchOptions<Name extends BatchName> {
  /** How many bytes of archive members, bitcode, device code and the like the batch parses. By default it is light. */
  heavyBytes?: number;
  /** How many light items, such as the opening of a file, each of these takes as long as. */
  weight?: number;
  /** The count to add to, where these items are only a part of the progress that is shown. Null shows none. */
  progress?: Progress | null;
  /** Is given every answer once, mostly while this thread would otherwise wait for the next. */
  onAnswers?: (answers: Answer<Name>) => void;
}

export interface LaneOptions {
  jobs: number | null;
  signal?: AbortSignal | null;
  onProgress?: ((progress: Progress) => void) | null;
}

/** Less is parsed before a worker would have started. */
const MIN_WORKER_BYTES = 128 * 2 ** 20;
/** Less work is done before another thread would have woken. */
const MIN_BACKGROUND_ITEMS = 32;
const MIN_BACKGROUND_BYTES = 2 ** 20;

interface Lane {
  run<Name extends BatchName>(batch: Batch<Name>): Promise<Answer<Name>>;
  /** How many items of a whole of this size go into one call. */
  pieceSize(items: number): number;
  /** How many calls are under way at once. */
  width: number;
}

/** The addon spreads each piece over its threads. A second piece takes up those that the first leaves idle at its end. */
const ADDON_THREADS: Lane = {
  run: ({ handle, name, request }) => callInBackground(handle, name, request),
  pieceSize: (items) => Math.min(1024, Math.max(256, Math.ceil(items / 6))),
  width: 2,
};

const THIS_THREAD: Lane = {
  run: async ({ handle, name, request }) => callAddon(handle, name, request),
  pieceSize: () => 256,
  width: 1,
};

export class Lanes {
  private readonly workers: Workers;

  constructor(private readonly options: LaneOptions) {
    this.workers = new Workers(options.jobs, options.signal);
  }

  /** The answers come in the order of the items, however the work was shared. */
  async map<Name extends BatchName>(whole: Batch<Name>, options: BatchOptions<Name> = {}): Promise<Answer<Name>> {
    const [items, argument] = whole.request;
    const { heavyBytes = 0, weight = 1, progress = { done: 0, total: items.length }, onAnswers } = options;
    const lane = this.laneFor(weight * items.length, heavyBytes);
    const size = lane.pieceSize(items.length);
    const advance = (count: number): void => {
      if (progress === null) return;
      progress.done += count;
      this.options.onProgress?.({ ...progress });
    };
    const running: Promise<Answer<Name>>[] = [];
    let sent = 0;
    const send = (): void => {
      for (; sent < items.length && running.length < lane.width; sent += size) {
        const request = [items.slice(sent, sent + size), argument] as Request<Name>;
        running.push(inBackground(lane.run({ ...whole, request })));
      }
    };
    send();
    // The listener learns the size of the work while the first piece runs.
    if (items.length > 0) advance(0);
    const pieces: Answer<Name>[] = [];
    for (let piece = running.shift(); piece; piece = running.shift()) {
      const answers = await piece;
      pieces.push(answers);
      advance(answers.length);
      if (lane === THIS_THREAD && sent < items.length) await this.pause();
      this.options.signal?.throwIfAborted();
      send();
      onAnswers?.(answers);
    }
    return concatenated<unknown>(pieces) as Answer<Name>;
  }

  /** Lets timers and signals run, and stops here if the run was aborted. */
  async pause(): Promise<void> {
    await new Promise(setImmediate);
    this.options.signal?.throwIfAborted();
  }

  close(): Promise<void> {
    return this.workers.close();
  }

  /** Whoever asks for a number of jobs gets workers for heavy parsing of any size. */
  private laneFor(items: number, heavyBytes: number): Lane {
    const { jobs } = this.options;
    if (jobs === 1) return THIS_THREAD;
    if (heavyBytes >= (jobs === null ? MIN_WORKER_BYTES : 1)) return this.workers;
    return items < MIN_BACKGROUND_ITEMS && heavyBytes < MIN_BACKGROUND_BYTES ? THIS_THREAD : ADDON_THREADS;
  }
}
