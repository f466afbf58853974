import type { BoundReference } from '../../native/binding';
import { Query, hasVersion } from '../../native/search';
import type { FileId, LinkedFile, Located } from '../../native/types';
import { perRun, type Run } from '../../run';
import { groupBy, memo, unique } from '../../support/collections';
import { ownUnmet, type Bound } from '../bound';
import type { Closure } from '../closure';
import { isDriver, DRIVER } from '../drivers';
import { isFound } from '../types';
import { ANY_PROGRAM, ENTRY_POINTS, profilesOf, type HostProfile } from './profiles';

/** Who is expected to lend a shared library what it lacks, where its host is not at hand. */
export interface ExpectedLenders {
  /** Equal for closures whose lenders are. */
  key: string;
  among(references: BoundReference[]): (reference: BoundReference) => string | null;
}

const entryPointQuery = perRun((run) => new Query(run.session, 'prefixes', ENTRY_POINTS));
const entryPoints = perRun(() => new Map<FileId, string[]>());

/** The exports by which a host would start this file. */
export function entryPointsOf(run: Run, file: LinkedFile): string[] {
  return memo(entryPoints(run), file.id, () =>
    entryPointQuery(run)
      .searchNow([file])
      .map(({ definition }) => definition.name),
  );
}

/** Like `entryPointsOf` for each file, in one search. */
export async function readEntryPoints(run: Run, files: LinkedFile[]): Promise<void> {
  const hits = groupBy(await entryPointQuery(run).search(files), ({ file }) => file);
  for (const file of files) entryPoints(run).set(file.id, hits.get(file)?.map((it) => it.definition.name) ?? []);
}

const knownProfiles = perRun(() => new Map<string, HostProfile[]>());

/** The hosts that a file is a plugin of, by what it exports, and by what it lacks in the first load that is given. */
export function pluginProfiles(run: Run, { path, file }: Located<LinkedFile>, bound?: Bound): HostProfile[] {
  if (file.kind === 'executable') return [];
  const lacking = (): string[] => (bound ? ownUnmet(run, bound).map(({ name }) => name) : []);
  return memo(knownProfiles(run), path, () => profilesOf(run, path, entryPointsOf(run, file), lacking));
}

/** The hosts whose names and libraries are excused. One that is at hand has to have them. */
export function absentHosts(run: Run, bound: Bound): HostProfile[] {
  const { artifact, context } = bound.closure;
  if (context.standing === 'named' || artifact.file.kind === 'executable') return [];
  const own = pluginProfiles(run, artifact, bound);
  if (context.standing === null) return unique([...ANY_PROGRAM, ...own, ...context.profiles]);
  return [...ANY_PROGRAM, ...own.filter((profile) => !context.profiles.includes(profile))];
}

export function lendersOf(run: Run, bound: Bound): ExpectedLenders {
  const { closure } = bound;
  const profiles = absentHosts(run, bound);
  const libcName = closure.process.search.rules.libc === 'glibc' ? 'libc.so.6' : 'libc.so';
  const hasProgram = closure.host !== null || closure.artifact.file.kind === 'executable';
  const borrowsLibc = !hasProgram && !closure.scope.some(({ name }) => name === libcName);
  const lacksDriver = !run.settings.standalone && closure.missing.some(({ name }) => isDriver(name));
  return {
    key: [profiles.map(({ host }) => host), borrowsLibc, lacksDriver].join(),
    among(references) {
      const isInLibc = exportedBy(run, borrowsLibc ? unlistedLibc(closure, libcName) : [], references);
      return (reference) => {
        if (lacksDriver && DRIVER.names.test(reference.name)) return DRIVER.owner;
        const profile = profiles.find(({ names }) => names?.(reference.name));
        return profile?.host ?? (isInLibc(reference) ? 'the C library of the program' : null);
      };
    },
  };
}

/** Every program that can load a library has the C library, so one that does not list it loads all the same. */
function unlistedLibc({ process, artifact, scope }: Closure, name: string): LinkedFile[] {
  const libc = process.require(name, artifact);
  return isFound(libc) && !scope.includes(libc) ? process.loadClosure([libc]).map((loaded) => loaded.file) : [];
}

function exportedBy(run: Run, files: LinkedFile[], unmet: BoundReference[]): (reference: BoundReference) => boolean {
  if (files.length === 0) return () => false;
  const query = new Query(
    run.session,
    'exact',
    unmet.map((reference) => reference.name),
  );
  const hits = groupBy(query.searchNow(files), (hit) => hit.definition.name);
  return ({ name, version }) => hits.get(name)?.some((hit) => hasVersion(hit.definition, version)) ?? false;
}
