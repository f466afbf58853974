import type { Session } from './session';

export interface Processor {
  /** The x86-64 microarchitecture level, from 1 to 4. */
  level: number;
  intel: boolean;
}

export function describeProcessor(session: Session): Processor {
  return session.call('describeProcessor', null);
}

/** The x86-64 entries of an `ld.so.cache`, in its order. */
export function readLoaderCache(session: Session, path: string): [name: string, path: string][] {
  return session.call('readLoaderCache', path);
}
