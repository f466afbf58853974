import type { ErrorCode } from '../model/errors';
import { memo, unique } from '../support/collections';
import type { Root } from '../support/sysroot';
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
  private readonly byPath = new Map<string, Binary | Refusal>();
  private readonly byId = new Map<FileId, Binary | Refusal>();

  constructor(
    private readonly session: Session,
    readonly root: Root,
  ) {}

  list(directory: string, options: WalkOptions): Listing {
    return this.session.call('listDirectory', [this.root.follow(directory), options]);
  }

  open(path: string): Binary | Refusal {
    return memo(this.byPath, path, () => {
      const [handle] = this.session.call<[FileId | Refusal]>('openFiles', [[this.root.follow(path)], 'tables']);
      return isRefusal(handle) ? handle : this.describe(handle);
    });
  }

  /** Like `open` for each path. */
  async openAll(paths: string[], depth: Exclude<Depth, 'headers'> = 'tables'): Promise<(Binary | Refusal)[]> {
    const handles = await this.handles(paths, depth);
    this.fetch(unique(handles.filter((it): it is FileId => !isRefusal(it) && !this.byId.has(it))));
    return handles.map((handle, index) =>
      memo(this.byPath, paths[index] ?? '', () => (isRefusal(handle) ? handle : this.describe(handle))),
    );
  }

  /** Opens files without bringing their facts into JavaScript, for a search that most of them will not answer. */
  handles(paths: string[], depth: Depth): Promise<(FileId | Refusal)[]> {
    return this.session.callForEach<FileId>(
      'openFiles',
      paths.map((path) => this.root.follow(path)),
      depth,
    );
  }

  describe(id: FileId): Binary | Refusal {
    if (!this.byId.has(id)) this.fetch([id]);
    return this.byId.get(id) as Binary | Refusal;
  }

  private fetch(ids: FileId[]): void {
    this.session.call<(Binary | Refusal)[]>('describeFiles', ids).forEach((facts, index) => {
      const id = ids[index] as FileId;
      this.byId.set(id, isRefusal(facts) ? facts : Object.assign(facts, { id }));
    });
  }
}
