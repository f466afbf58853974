import { join } from 'node:path';
import type { BoundReference } from '../native/binding';
import { Query, hasVersion } from '../native/search';
import { isLinked, isRefusal, type LinkedFile } from '../native/types';
import { perRun, type Run } from '../run';
import { groupBy } from '../support/collections';
import type { Closure } from './closure';
import { HOST_PROFILES, type HostProfile } from './host-profiles';
import { isFound } from './types';

interface Lender {
  host: string;
  lends: (reference: BoundReference) => boolean;
}

const ENTRY_POINTS = HOST_PROFILES.flatMap((profile) => profile.entryPoints ?? []);
const entryPointQuery = perRun((run) => new Query(run.session, 'prefixes', ENTRY_POINTS));

/** Tells who is expected to lend each unmet reference of a shared library whose host is not named. */
export function lenders(
  run: Run,
  closure: Closure,
  unmet: BoundReference[],
): (reference: BoundReference) => string | null {
  if (closure.host || closure.artifact.file.kind === 'executable') return () => null;
  const all = profilesOf(run, closure, unmet).map(({ host, names, program }): Lender => {
    const isExported = exportedBy(run, installedProgram(run, closure, program), unmet);
    return { host, lends: (reference) => names.test(reference.name) || isExported(reference) };
  });
  all.push({ host: 'the C library of the program', lends: exportedBy(run, unlistedLibc(closure), unmet) });
  return (reference) => all.find((lender) => lender.lends(reference))?.host ?? null;
}

function profilesOf(run: Run, { artifact }: Closure, unmet: BoundReference[]): HostProfile[] {
  const exports = entryPointQuery(run).searchNow([artifact.file]);
  return HOST_PROFILES.filter(
    ({ entryPoints, registrars }) =>
      entryPoints === null ||
      entryPoints.some((prefix) => exports.some((hit) => hit.definition.name.startsWith(prefix))) ||
      (registrars !== undefined && unmet.some((reference) => registrars.includes(reference.name))),
  );
}

function installedProgram(run: Run, { artifact }: Closure, program: string | undefined): LinkedFile[] {
  const file = program === undefined ? null : run.files.open(join(artifact.origin, program));
  return file && !isRefusal(file) && isLinked(file) ? [file] : [];
}

/** Every program that can load a library has the C library, so one that does not list it loads all the same. */
function unlistedLibc({ process, artifact, scope }: Closure): LinkedFile[] {
  const libc = process.require(process.search.rules.libc === 'glibc' ? 'libc.so.6' : 'libc.so', artifact);
  return isFound(libc) && !scope.includes(libc) ? process.loadClosure([libc]).map((loaded) => loaded.file) : [];
}

function exportedBy(run: Run, files: LinkedFile[], unmet: BoundReference[]): Lender['lends'] {
  if (files.length === 0) return () => false;
  const query = new Query(
    run.session,
    'exact',
    unmet.map((reference) => reference.name),
  );
  const hits = groupBy(query.searchNow(files), (hit) => hit.definition.name);
  return ({ name, version }) => hits.get(name)?.some((hit) => hasVersion(hit.definition, version)) ?? false;
}
