import type { Progress } from '../model/options';
import type { Session } from './session';
import type { FileId, Refusal } from './types';

/** One artifact's load. Files are cited by their position in `scope`, which is in lookup order. */
export interface Load {
  libc: 'glibc' | 'musl';
  scope: FileId[];
  artifact: number;
  /** The rest of the artifact's closure, whose references must be met too. */
  closure: number[];
  /** The libraries that the artifact lists. */
  listed: number[];
  /** Files that it may rely on without listing them, such as its host. */
  granted: number[];
}

/** A load with no host: the artifact comes first in `scope`, then the libraries that it lists, then the rest. */
export interface PlainLoad extends Pick<Load, 'libc' | 'scope'> {
  /** How many libraries the artifact lists. */
  listed: number;
  interpreter: FileId | null;
}

export interface BoundReference {
  holder: number;
  name: string;
  version: string | null;
  /** The library that the version is needed from. */
  library: string | null;
  binder: number | null;
}

export interface Binding {
  unmet: BoundReference[];
  /** The artifact's strong references that only a file which is neither listed nor granted meets. */
  indirect: BoundReference[];
  /** Listed libraries that nothing binds to. */
  unused: number[];
}

export function bindLoads(session: Session, loads: Load[], progress: Progress): Promise<(Binding | Refusal)[]> {
  return session.callForEach<Binding>('bindLoads', loads, null, { progress });
}

/** True only for a load whose `Binding` would be empty. False may be a mere doubt. */
export function areSound(session: Session, loads: PlainLoad[], progress: Progress): Promise<(boolean | Refusal)[]> {
  return session.callForEach<boolean>('screenLoads', loads, null, { progress });
}

/** Weak ones too. */
export function versionedReferences(session: Session, load: Load, holder: number): BoundReference[] {
  return session.call('listVersionedReferences', [load, holder]);
}
