import { toInputError, type InputError } from '../model/errors';
import type { Fault } from '../model/fault';
import type { ClosureEntry } from '../model/report';
import type { Unresolved } from '../model/unresolved';
import type { LinkedFile, Located } from '../native/types';
import type { Run } from '../run';
import { bindEach, isBound, type Bound } from './bound';
import { mindsDlopen } from './cannot-load';
import { closureEntries, type Closure } from './closure';
import { judge } from './judge';
import { Ledger } from './ledger';
import { findMissingLibraries, findSonameFaults } from './library-faults';
import { afterRequirements } from './python/requirements';
import { asReallyLoaded, type RealLoad } from './contexts';

export { idleCeilings } from './ceilings';
export { loadClosure, treeOf } from './closure';
export { isBuiltForMusl } from './musl';
export { libraryKey } from './sonames';
export { explainClosure } from './why';

/** The files that one checked file loads with. */
export interface LoadScope {
  artifact: Located<LinkedFile>;
  libc: 'glibc' | 'musl';
  /** In the order in which symbols are looked up. */
  files: Located<LinkedFile>[];
  /** The program that opens it itself, and not as another file's library. */
  host: string | null;
  /** Whether that is only known as the interpreter of its installation. */
  isHostInstalled: boolean;
}

export interface LoadResults {
  scopes: LoadScope[];
  /** By path, for each artifact that could be checked. */
  closures: Map<string, ClosureEntry[]>;
  /** By path, for those that were judged through another file. */
  loadedBy: Map<string, string>;
  faults: Fault[];
  unresolved: Unresolved[];
  errors: InputError[];
}

/**
 * Judges each shared library or executable as its loader would, with immediate binding. `swept` are those of them that
 * were found in a directory; without it, no file is given a context that the options do not name.
 */
export async function checkLoads(
  run: Run,
  artifacts: Located<LinkedFile>[],
  swept?: Located<LinkedFile>[],
): Promise<LoadResults> {
  const closures: LoadResults['closures'] = new Map();
  const loadedBy: LoadResults['loadedBy'] = new Map();
  const scopes: LoadScope[] = [];
  const errors: InputError[] = [];
  const ledger = new Ledger();
  const settle = (bound: RealLoad): void => {
    const { located, closure } = bound;
    try {
      judge(run, bound, ledger);
      closures.set(located.path, closureEntries(closure));
      scopes.push(scopeOf(bound));
      if (closure.context.loadedBy !== null) loadedBy.set(located.path, closure.context.loadedBy);
    } catch (thrown) {
      errors.push(toInputError(thrown, located.path));
    }
  };

  const unsettled: Bound[] = [];
  const take = (outcome: Bound | InputError): void => {
    if (!isBound(outcome)) errors.push(outcome);
    else if (swept && !run.settings.standalone && dependsOnContext(run, outcome)) unsettled.push(outcome);
    else settle(outcome);
  };
  const requests = artifacts.map((located) => ({ located }));
  await bindEach(run, requests, take, { done: 0, total: artifacts.length });
  if (swept && unsettled.length > 0) {
    const surroundings = { swept, librariesOf: (path: string) => closures.get(path) ?? [] };
    (await asReallyLoaded(run, await afterRequirements(run, unsettled), surroundings)).forEach(settle);
  }
  const { faults, unresolved } = ledger.close();
  return { scopes, closures, loadedBy, faults, unresolved, errors };
}

function scopeOf({ located, load, closure: { scope, host, context } }: Bound): LoadScope {
  return {
    artifact: located,
    libc: load.libc,
    // Copies, so that the search paths of this process can be freed.
    files: scope.map(({ path, file }) => ({ path, file })),
    host: context.opened.length === 0 ? (host?.path ?? null) : null,
    isHostInstalled: context.standing === 'installed',
  };
}

function dependsOnContext(run: Run, bound: Bound): boolean {
  const { unmet, indirect } = bound.binding;
  return bound.closure.missing.length > 0 || unmet.length > 0 || indirect.length > 0 || mindsDlopen(run, bound);
}

/** What is wrong with the libraries of a closure, their symbols aside. */
export function libraryFaults(closure: Closure): Fault[] {
  const ledger = new Ledger();
  findMissingLibraries(closure, closure.missing, ledger);
  findSonameFaults(closure, ledger);
  return ledger.close().faults;
}
