/**
 * A file that does not load by itself may load well enough as it really is loaded: by an interpreter, through a library
 * whose run path it inherits, or by the program that it is a plugin of. Each step here proposes such contexts.
 */
import type { Run } from '../../run';
import { uniqueBy } from '../../support/collections';
import type { Bound, LoadRequest } from '../bound';
import { mindsDlopen } from '../cannot-load';
import { findStub, isDriver } from '../drivers';
import { readEntryPoints } from '../hosts/lenders';
import { guessHosts } from './guessed-hosts';
import { underKnownHosts } from './known-hosts';
import { Loads, type RealLoad, type Surroundings } from './loads';
import { throughOpeners, throughUsers } from './users';

export type { RealLoad };

/** Gives each of these loads back, or a better one for the same file. */
export async function asReallyLoaded(run: Run, alone: Bound[], surroundings: Surroundings): Promise<RealLoad[]> {
  const loads = new Loads(run, alone, surroundings);
  await readEntryPoints(
    run,
    loads.hostless().map(({ located }) => located.file),
  );
  await loads.retry(underKnownHosts(loads));
  await loads.retry(throughUsers(loads));
  await throughOpeners(loads);
  await loads.retry(withDriverStubs(loads));
  await guessHosts(loads);
  const isLinkedAtStart = (load: Bound): boolean =>
    mindsDlopen(run, load) && loads.usersOf(load).some(({ file }) => file.kind === 'executable');
  return loads.all().map((load) => ({ ...load, isLinkedAtStart: isLinkedAtStart(load) }));
}

function withDriverStubs(loads: Loads): LoadRequest[] {
  return loads.all().flatMap(({ located, closure }) => {
    const needs = uniqueBy(closure.missing, ({ name }) => name).filter(({ name }) => isDriver(name));
    const stubs = needs.flatMap((need) => findStub(loads.run, closure, need) ?? []);
    return stubs.length === 0 ? [] : [{ located, context: { ...closure.context, stubs } }];
  });
}
