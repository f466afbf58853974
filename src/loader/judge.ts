import { basename } from 'node:path';
import { newFault } from '../model/results';
import type { Run } from '../run';
import { findObstacles } from './cannot-load';
import { tooNewVersions } from './ceilings';
import { needsIn, type MissingNeed } from './closure';
import { DRIVER, isDriver } from './drivers';
import { absentHosts } from './hosts/lenders';
import type { Ledger } from './ledger';
import { findMissingLibraries, findSonameFaults, referenceTo } from './library-faults';
import type { RealLoad } from './contexts';
import { findUnmet, hostNotes, indirectDependencies, unusedDependencies } from './symbol-faults';
import type { Need } from './types';
import { findMissingVersions } from './version-faults';

/** Enters all the faults of one load. */
export function judge(run: Run, bound: RealLoad, ledger: Ledger): void {
  const { closure, load, binding, borrowed } = bound;
  const missing = closure.missing.length > 0 ? withoutLentLibraries(run, bound, ledger) : closure.missing;
  if (missing.length > 0) findMissingLibraries(closure, missing, ledger);
  if (binding.versions.length > 0) findMissingVersions(run, bound, ledger);
  findSonameFaults(closure, ledger);
  findObstacles(run, bound, bound.isLinkedAtStart ?? false, ledger);
  ledger.add(tooNewVersions(run, closure, load));
  if (closure.context.stubs) noteStubs(bound, ledger);
  if (borrowed && closure.host) {
    const { path } = closure.host;
    const advice = `${path} exports these symbols, so it is taken for what loads the file. If another does, name that with --host.`;
    ledger.add(hostNotes(run, closure.artifact, closure.artifact, borrowed, { host: basename(path), advice }));
  }
  const lacksSymbols = binding.unmet.length > 0 && findUnmet(run, bound, missing, ledger);
  // A missing library may be the one that meets an indirect reference, and a library may look unused only because
  // what is wanted of it is misspelt.
  if (closure.missing.length > 0) return;
  if (binding.indirect.length > 0) ledger.add(indirectDependencies(run, closure, binding));
  if (binding.unused.length > 0 && !lacksSymbols) ledger.add(unusedDependencies(closure, binding));
}

/** A host that is not at hand has loaded its own libraries, and a GPU's driver is installed where the file runs. */
function withoutLentLibraries(run: Run, bound: RealLoad, ledger: Ledger): MissingNeed[] {
  const { closure } = bound;
  if (run.settings.standalone) return closure.missing;
  const hosts = absentHosts(run, bound);
  return closure.missing.filter((need) => {
    const host = hosts.find(({ libraries }) => libraries?.test(need.name))?.host;
    if (need.outcome.obstacle || (host === undefined && !isDriver(need.name))) return true;
    const remedy = host ? 'Name the program with --host' : "Name the CUDA toolkit's directory with --search";
    noteLibrary(
      bound,
      need,
      host ?? DRIVER.owner,
      `It is not here, so its symbols are not verified. ${remedy} to verify them.`,
      ledger,
    );
    return false;
  });
}

function noteStubs(bound: RealLoad, ledger: Ledger): void {
  const { closure } = bound;
  for (const { path, file } of closure.context.stubs ?? [])
    for (const need of needsIn(closure).filter(({ name }) => name === file.soname))
      noteLibrary(
        bound,
        need,
        DRIVER.owner,
        `It is not here, so its symbols are checked against the stub ${path}.`,
        ledger,
      );
}

function noteLibrary(
  { closure }: RealLoad,
  { name, requester }: Need,
  owner: string,
  more: string,
  ledger: Ledger,
): void {
  const details = {
    library: name,
    advice: `${name} comes with ${owner}. ${more}`,
    referencedBy: [referenceTo(requester)],
  };
  ledger.share(closure.artifact.path, requester.path, details.advice, () =>
    newFault('host-provided', closure.artifact.path, `${name} is left to ${owner}`, details),
  );
}
