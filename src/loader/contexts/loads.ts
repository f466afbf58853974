import type { BoundReference } from '../../native/binding';
import type { LinkedFile, Located } from '../../native/types';
import type { Run } from '../../run';
import { memo, once } from '../../support/collections';
import { bindEach, isBound, type Bound, type LoadRequest } from '../bound';
import { firstLinked } from '../context';
import { pluginProfiles } from '../hosts/lenders';
import type { HostProfile } from '../hosts/profiles';
import { libraryKey } from '../sonames';

export interface RealLoad extends Bound {
  /** What it takes from a host that was only guessed. */
  borrowed?: BoundReference[];
  /** Whether a program of the tree links it, so that it does not come in through `dlopen`. */
  isLinkedAtStart?: boolean;
}

/** The other files of a run. */
export interface Surroundings {
  /** The files below the directories that were named. */
  swept: Located<LinkedFile>[];
  /** The closure of each file that loads by itself. */
  librariesOf(path: string): readonly { path: string | null }[];
}

/** The best load so far of each file that does not load by itself, and who loads those files. */
export class Loads {
  private readonly byPath: Map<string, RealLoad>;
  private readonly sweptPaths = once(() => new Set(this.surroundings.swept.map(({ path }) => path)));
  private users?: UserIndex;

  constructor(
    readonly run: Run,
    alone: Bound[],
    readonly surroundings: Surroundings,
  ) {
    this.byPath = new Map(alone.map((bound) => [bound.located.path, bound]));
  }

  all(): RealLoad[] {
    return [...this.byPath.values()];
  }

  /** The shared libraries that have no host yet. */
  hostless(): RealLoad[] {
    return this.all().filter(({ located, closure }) => located.file.kind === 'shared-library' && closure.host === null);
  }

  of(path: string): RealLoad | undefined {
    return this.byPath.get(path);
  }

  set(load: RealLoad): void {
    this.byPath.set(load.located.path, load);
    // In its context, a file may find libraries that it did not alone.
    if (this.users && this.isSwept(load.located.path)) this.enterUser(load.located, this.users);
  }

  retry(requests: LoadRequest[]): Promise<void> {
    return bindEach(this.run, requests, (it) => isBound(it) && this.set(it));
  }

  isSwept(path: string): boolean {
    return this.sweptPaths().has(path);
  }

  profilesOf(load: Bound): HostProfile[] {
    return pluginProfiles(this.run, load.located, load);
  }

  /** The paths in a checked file's closure. */
  librariesOf(path: string): readonly { path: string | null }[] {
    return this.byPath.get(path)?.closure.members ?? this.surroundings.librariesOf(path);
  }

  /** The swept files that have this one in their closure. A file that was named is judged without them. */
  usersOf({ located }: Bound): Located<LinkedFile>[] {
    return this.isSwept(located.path) ? [...((this.users ??= this.indexUsers())(located.path) ?? [])] : [];
  }

  private indexUsers(): UserIndex {
    const byKey = new Map<string, Set<Located<LinkedFile>>>();
    const byId = new Map(
      this.all().map(({ located }) => [
        located.file.id,
        memo(byKey, libraryKey(located), () => new Set<Located<LinkedFile>>()),
      ]),
    );
    const byPath = new Map<string, ReturnType<UserIndex>>();
    const lookUp: UserIndex = (path) => {
      const library = firstLinked(this.run, 'shared-library', [path]);
      return (library && (byId.get(library.file.id) ?? byKey.get(libraryKey(library)))) ?? null;
    };
    const index: UserIndex = (path) => memo(byPath, path, lookUp);
    this.surroundings.swept.forEach((user) => this.enterUser(user, index));
    return index;
  }

  private enterUser(user: Located<LinkedFile>, index: UserIndex): void {
    this.librariesOf(user.path).forEach(({ path }) => path !== null && path !== user.path && index(path)?.add(user));
  }
}

/** The users of the library at a path, if it is one of these loads. */
type UserIndex = (path: string) => Set<Located<LinkedFile>> | null;
