import { memo, unique } from '../support/collections';
import { directoryOf } from '../support/paths';
import { inBackground } from '../support/promises';
import type { Root } from '../support/sysroot';
import type { FileVersions, Listing, WalkOptions } from './generated';
import type { BatchOptions } from './lanes';
import type { Session } from './session';
import { isLinked, isRefusal, type Binary, type Depth, type FileId, type LinkedFile, type Refusal } from './types';

/** The files of one run. Each is parsed once, and seen as it was when first opened. */
export class Files {
  private readonly handlesByPath = new Map<string, FileId | Refusal>();
  private readonly byPath = new Map<string, Binary | Refusal>();
  private readonly byId = new Map<FileId, Binary | Refusal>();
  private readonly versions = new Map<FileId, FileVersions>();
  /** The work that reads a file's members. It gives the files that it could not read. */
  private readonly memberReads = new Map<FileId, Promise<Map<FileId, Refusal>>>();

  constructor(
    private readonly session: Session,
    readonly root: Root,
  ) {}

  list(directory: string, options: WalkOptions): Listing {
    return this.session.call('listDirectory', [this.root.follow(directory), options]);
  }

  open(path: string): Binary | Refusal {
    return this.byPath.get(path) ?? this.settle(path, this.openedAs(path) ?? this.openNow(path, 'tables'));
  }

  /**
   * Like `open` for each path, with an object's symbols. At `members`, an archive must hold an object, and the reading
   * of its members begins here and goes on behind the caller's back.
   */
  async openAll(paths: string[], depth: 'symbols' | 'members'): Promise<(Binary | Refusal)[]> {
    const fetchFresh = (handles: (FileId | Refusal)[]): void =>
      this.fetch(idsAmong(handles).filter((id) => !this.byId.has(id)));
    const handles = await this.openEach(paths, 'dynamic', { onAnswers: fetchFresh });
    const ids = idsAmong(handles);
    const ofKind = (kind: Binary['kind']): FileId[] =>
      ids.filter((id) => (this.byId.get(id) as Partial<Binary>).kind === kind);
    const archives = depth === 'members' ? ofKind('archive') : [];
    void inBackground(this.readMembers(archives));
    const [ofObjects, ofArchives] = await Promise.all([
      this.parse(ofKind('object'), 'symbols'),
      this.session.callForEach('requireObjects', archives, null).then((answers) => refusalsOf(archives, answers)),
    ]);
    return paths.map((path, index) => {
      const handle = handles[index] as FileId | Refusal;
      const refusal = isRefusal(handle) ? undefined : (ofObjects.get(handle) ?? ofArchives.get(handle));
      return this.byPath.get(path) ?? this.settle(path, refusal ?? handle);
    });
  }

  /** Tells which file a path leads to, and reads no table of it. */
  handle(path: string): FileId | Refusal {
    return memo(this.handlesByPath, path, () => this.openNow(path, 'headers'));
  }

  /** Like `handle` for each path: for a search that most of the files will not answer. */
  async handles(paths: string[]): Promise<(FileId | Refusal)[]> {
    const fresh = paths.filter((path) => !this.handlesByPath.has(path));
    const handles = await this.openEach(fresh, 'headers');
    fresh.forEach((path, index) => this.handlesByPath.set(path, handles[index] as FileId | Refusal));
    return paths.map((path) => this.handlesByPath.get(path) as FileId | Refusal);
  }

  /** Parses files into the native store, without bringing their facts into JavaScript. */
  async read(paths: string[], depth: Depth): Promise<(FileId | Refusal)[]> {
    const handles = await this.handles(paths);
    const ids = idsAmong(handles);
    const refusals = await (depth === 'members' ? this.readMembers(ids) : this.parse(ids, depth));
    return handles.map((handle) => (isRefusal(handle) ? handle : (refusals.get(handle) ?? handle)));
  }

  describe(id: FileId): Binary | Refusal {
    if (!this.byId.has(id)) this.fetch([id]);
    return this.byId.get(id) as Binary | Refusal;
  }

  /** The symbol versions that a file defines and needs. Few checks ask, since the addon holds them against each other. */
  versionsOf({ id }: LinkedFile): FileVersions {
    return memo(this.versions, id, () => this.session.call('listVersions', id));
  }

  /** The loader's paths begin with `/lib`, and lead to the files that a sweep has opened below `/usr/lib`. */
  private openedAs(path: string): FileId | undefined {
    const file =
      path.startsWith('/lib') &&
      this.byPath.get(this.root.realPath(directoryOf(path)) + path.slice(path.lastIndexOf('/')));
    return file && !isRefusal(file) && isLinked(file) ? file.id : undefined;
  }

  private openEach(paths: string[], depth: Depth, options?: BatchOptions<'openFiles'>): Promise<(FileId | Refusal)[]> {
    const followed = paths.map((path) => this.root.follow(path));
    return this.session.callForEach('openFiles', followed, depth, options);
  }

  private async parse(ids: FileId[], depth: Depth): Promise<Map<FileId, Refusal>> {
    const heavyBytes = this.session.call('measureStaticFiles', ids);
    return refusalsOf(ids, await this.session.callForEach('parseFiles', ids, depth, { heavyBytes }));
  }

  private async readMembers(ids: FileId[]): Promise<Map<FileId, Refusal>> {
    const fresh = ids.filter((id) => !this.memberReads.has(id));
    const read = this.parse(fresh, 'members');
    for (const id of fresh) this.memberReads.set(id, read);
    const refusals = await Promise.all(unique(ids.map((id) => this.memberReads.get(id) ?? read)));
    return new Map(refusals.flatMap((it) => [...it]));
  }

  private openNow(path: string, depth: Depth): FileId | Refusal {
    return this.session.call('openFiles', [[this.root.follow(path)], depth])[0] as FileId | Refusal;
  }

  private settle(path: string, handle: FileId | Refusal): Binary | Refusal {
    const file = isRefusal(handle) ? handle : this.describe(handle);
    this.handlesByPath.set(path, handle);
    this.byPath.set(path, file);
    return file;
  }

  private fetch(ids: FileId[]): void {
    this.session.call('describeFiles', ids).forEach((facts, index) => this.byId.set(ids[index] as FileId, facts));
  }
}

function idsAmong(handles: (FileId | Refusal)[]): FileId[] {
  return unique(handles.filter((it) => typeof it === 'number'));
}

function refusalsOf(ids: FileId[], answers: (Refusal | null)[]): Map<FileId, Refusal> {
  return new Map(answers.flatMap((answer, index) => (answer ? [[ids[index] as FileId, answer] as const] : [])));
}
