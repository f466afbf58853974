/** `duplicate-state`: what files that load together hold twice, and must hold once. */
import { libraryKey, type LoadScope } from '../loader';
import type { Fault } from '../model/fault';
import { findDuplicates, type DuplicateSearch, type ProcessScopes } from '../native/duplicates';
import type { FileId, LinkedFile, Located } from '../native/types';
import type { Run } from '../run';
import { groupBy, uniqueBy } from '../support/collections';
import { directoryOf } from '../support/paths';
import { duplicateFaults, type Holder } from './faults';
import { KNOWN_STATES } from './known';
import { archivesOf, linksOfStripped } from './links';

export async function findDuplicateState(run: Run, scopes: LoadScope[]): Promise<Fault[]> {
  if (run.settings.rules['duplicate-state'] === 'off' || scopes.length === 0) return [];
  const files: Located<LinkedFile>[] = [];
  const positions = new Map<FileId, number>();
  const positionOf = (located: Located<LinkedFile>): number => {
    let position = positions.get(located.file.id);
    if (position === undefined) positions.set(located.file.id, (position = files.push(located) - 1));
    return position;
  };
  // A checked file goes by the path under which it was checked.
  scopes.forEach(({ artifact }) => positionOf(artifact));
  const checked = files.length;
  const processes = processesOf(scopes).map((same): ProcessScopes => ({
    libc: same[0]?.libc ?? 'glibc',
    scopes: uniqueBy(same, ({ artifact }) => libraryKey(artifact)).map((it) => it.files.map(positionOf)),
  }));
  const built = new Set(files.filter(({ path }) => run.targets.treeOf(path) !== null));
  const links = linksOfStripped(run, [...built]);
  const searched = files.map((it) =>
    built.has(it) ? { file: it.file.id, link: links.get(it), isBuilt: true } : { file: it.file.id },
  );
  const holderAt = (position: number): Holder => {
    const { path, file } = files[position] as Located<LinkedFile>;
    return { path, file, isChecked: position < checked, archives: archivesOf(run, path) };
  };
  return searchForDuplicates(run, { files: searched, processes }, holderAt);
}

/** One fault for each pair of files and origin, in whichever order and however often the two load. */
export async function searchForDuplicates(
  run: Run,
  search: Omit<DuplicateSearch, 'known'>,
  holderAt: (position: number) => Holder,
): Promise<Fault[]> {
  const { pairs, damage } = await findDuplicates(run.session, { ...search, known: KNOWN_STATES });
  for (const [position, { message }] of damage)
    run.warn({ path: holderAt(position).path, message: `${message}; its hidden copies of state are not looked for` });
  const faults: Fault[] = [];
  for (const same of groupBy(pairs, ({ files }) => files.toSorted().join()).values()) {
    const [first = 0, second = 0] = same[0]?.files ?? [];
    const states = uniqueBy(
      same.flatMap((it) => it.states),
      ({ name, source }) => `${name} ${source}`,
    );
    faults.push(...(await duplicateFaults(run, [holderAt(first), holderAt(second)], states)));
  }
  return faults;
}

/**
 * A host loads with all its plugins. An interpreter that was merely found may never import two packages together,
 * so there only the plugins of one directory do.
 */
export function processesOf(scopes: LoadScope[]): LoadScope[][] {
  const keyOf = (scope: LoadScope): LoadScope | string =>
    scope.host === null
      ? scope
      : scope.isHostInstalled
        ? `${scope.host}\0${directoryOf(scope.artifact.path)}`
        : scope.host;
  return [...groupBy(scopes, keyOf).values()];
}
