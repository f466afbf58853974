import type { ErrorCode } from '../model/errors';
import { memo, unique } from '../support/collections';
import type { Root } from '../support/sysroot';
import type { MapOptions } from './pool';
import type { Session } from './session';
import { isRefusal, type Binary, type Depth, type FileId, type Refusal } from './types';

export interface WalkOptions {
  recursive: boolean;
  /** Leaves out files whose name shows that they are no library, object or program. */
  likelyBinariesOnly: boolean;
}

/** Each list is sorted. Links to directories are not followed. */
export interface Listing {
  files: string[];
  links: string[];
  /** How many FIFOs, sockets and devices there are. */
  others: number;
  unreadable: [path: string, error: { code: ErrorCode; message: string }][];
}

/** The files of one run. Each is parsed once, and seen as it was when first opened. */
export class Files {
  private readonly handlesByPath = new Map<string, FileId | Refusal>();
  private readonly byPath = new Map<string, Binary | Refusal>();
  private readonly byId = new Map<FileId, Binary | Refusal>();

  constructor(
    private readonly session: Session,
    readonly root: Root,
  ) {}

  list(directory: string, options: WalkOptions): Listing {
    return this.session.call('listDirectory', [this.root.follow(directory), options, this.session.usesThreads]);
  }

  open(path: string): Binary | Refusal {
    return this.byPath.get(path) ?? this.settle(path, this.openNow(path, 'tables'));
  }

  /** Like `open` for each path. */
  async openAll(paths: string[], depth: Exclude<Depth, 'headers'>): Promise<(Binary | Refusal)[]> {
    const fetchFresh = (handles: (FileId | Refusal)[]): void =>
      this.fetch(unique(handles.filter((it): it is FileId => !isRefusal(it) && !this.byId.has(it))));
    const handles = await this.read(paths, depth, { onAnswers: fetchFresh });
    return paths.map((path, index) => this.byPath.get(path) ?? this.settle(path, handles[index] as FileId | Refusal));
  }

  /** Tells which file a path leads to, and reads no table of it. */
  handle(path: string): FileId | Refusal {
    return memo(this.handlesByPath, path, () => this.openNow(path, 'headers'));
  }

  /** Like `handle` for each path: for a search that most of the files will not answer. */
  async handles(paths: string[]): Promise<(FileId | Refusal)[]> {
    const fresh = paths.filter((path) => !this.handlesByPath.has(path));
    const handles = await this.read(fresh, 'headers');
    fresh.forEach((path, index) => this.handlesByPath.set(path, handles[index] as FileId | Refusal));
    return paths.map((path) => this.handlesByPath.get(path) as FileId | Refusal);
  }

  /** Parses files into the native store, without bringing their facts into JavaScript. */
  read(paths: string[], depth: Depth, options?: MapOptions<FileId>): Promise<(FileId | Refusal)[]> {
    const followed = paths.map((path) => this.root.follow(path));
    return this.session.callForEach<FileId>('openFiles', followed, depth, options);
  }

  describe(id: FileId): Binary | Refusal {
    if (!this.byId.has(id)) this.fetch([id]);
    return this.byId.get(id) as Binary | Refusal;
  }

  private openNow(path: string, depth: Depth): FileId | Refusal {
    return this.session.call<[FileId | Refusal]>('openFiles', [[this.root.follow(path)], depth])[0];
  }

  private settle(path: string, handle: FileId | Refusal): Binary | Refusal {
    const file = isRefusal(handle) ? handle : this.describe(handle);
    this.handlesByPath.set(path, handle);
    this.byPath.set(path, file);
    return file;
  }

  private fetch(ids: FileId[]): void {
    this.session.call<(Binary | Refusal)[]>('describeFiles', ids).forEach((facts, index) => {
      const id = ids[index] as FileId;
      this.byId.set(id, isRefusal(facts) ? facts : Object.assign(facts, { id }));
    });
  }
}
