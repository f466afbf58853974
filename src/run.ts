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
  /** Records something that cost the report some detail but not its verdict. */
  warn(warning: Warning): void;
}

/** Makes a service that each run creates on first use, and then keeps. */
export function perRun<T extends object>(create: (run: Run) => T): (run: Run) => T {
  const services = new WeakMap<Run, T>();
  return (run) => {
    const service = services.get(run) ?? create(run);
    services.set(run, service);
    return service;
  };
}
