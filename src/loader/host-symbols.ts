import type { BoundReference } from '../native/binding';
import { Query, hasVersion } from '../native/search';
import { perRun, type Run } from '../run';
import { groupBy } from '../support/collections';
import type { Closure } from './closure';
import { HOST_PROFILES, type HostProfile } from './host-profiles';
import { isFound } from './types';

const entryPoints = perRun(
  (run) =>
    new Query(
      run.session,
      'prefixes',
      HOST_PROFILES.flatMap((profile) => profile.entryPoints ?? []),
    ),
);

/** Tells who is expected to lend each unmet reference of a shared library whose host is not named. */
export function lenders(
  run: Run,
  closure: Closure,
  unmet: BoundReference[],
): (reference: BoundReference) => string | null {
  if (closure.host || closure.artifact.file.kind === 'executable') return () => null;
  const exports = entryPoints(run)
    .searchNow([closure.artifact.file])
    .map((hit) => hit.definition.name);
  const applies = ({ entryPoints, registrars }: HostProfile): boolean =>
    entryPoints === null ||
    entryPoints.some((prefix) => exports.some((name) => name.startsWith(prefix))) ||
    (registrars !== undefined && unmet.some((reference) => registrars.includes(reference.name)));
  const profiles = HOST_PROFILES.filter(applies);
  const isInLibc = unlistedLibc(run, closure, unmet);
  return (reference) =>
    profiles.find((profile) => profile.names.test(reference.name))?.host ??
    (isInLibc(reference) ? 'the C library of the program' : null);
}

/** Every program that can load a library has the C library, so one that does not list it loads all the same. */
function unlistedLibc(
  run: Run,
  { process, artifact }: Closure,
  unmet: BoundReference[],
): (it: BoundReference) => boolean {
  const name = process.search.rules.libc === 'glibc' ? 'libc.so.6' : 'libc.so';
  if (process.named(name)) return () => false;
  const libc = process.require(name, artifact);
  if (!isFound(libc)) return () => false;
  const query = new Query(
    run.session,
    'exact',
    unmet.map((reference) => reference.name),
  );
  const files = process.loadClosure([libc]).map((loaded) => loaded.file);
  const hits = groupBy(query.searchNow(files), (hit) => hit.definition.name);
  return ({ name, version }) => hits.get(name)?.some((hit) => hasVersion(hit.definition, version)) ?? false;
}
