import type { Warning } from './model/report';
import type { Settings } from './model/settings';
import type { Files } from './native/files';
import type { Session } from './native/session';
import type { Targets } from './targets/types';

/** What the stages of one command share. Nothing in it outlives the command. */
export interface Run {
  settings: Settings;
  session: Session;
  files: Files;
  targets: Targets;
  /** Set while the files of a wheel or a release archive are checked. */
  confinement?: Confinement;
  /** Records something that cost the report some detail but not its verdict. */
  warn(warning: Warning): void;
}

/** What a bundle's files may count on where they are installed. */
export interface Confinement {
  /** Which paths a file may load a library of this name from. Null for a file that is no bundle's. */
  admits(requester: string, name: string): ((path: string) => boolean) | null;
  /** The newest versions that a file may require of a library. */
  ceilings(path: string, library: string): string[];
  /** The release of the C library that the file's tag promises, if it has such a tag. */
  libcRelease(path: string): number[] | null;
}

/** Makes a service that each run creates on first use, and then keeps. */
export function perRun<T extends object>(create: (run: Run) => T): (run: Run) => T {
  const services = new WeakMap<Run, T>();
  return (run) => {
    let service = services.get(run);
    if (service === undefined) services.set(run, (service = create(run)));
    return service;
  };
}
