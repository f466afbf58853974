/** `--max-version`: the versions that a file itself requires, against the newest that may be. */
import type { Fault } from '../model/fault';
import type { Warning } from '../model/report';
import { newFault } from '../model/results';
import { versionedReferences, type Load } from '../native/binding';
import { symbolNames } from '../native/names';
import type { LinkedFile, Located } from '../native/types';
import type { Run } from '../run';
import { isPast, isSystemFamily, parseVersion } from '../support/symbol-versions';
import { listOf } from '../support/words';
import type { Closure } from './closure';
import { referenceTo } from './library-faults';

/** A ceiling of a family that nothing has is most likely misspelt, and would pass every file. */
export function idleCeilings({ files, settings: { maxVersion } }: Run, artifacts: Located<LinkedFile>[]): Warning[] {
  const unknown = maxVersion.filter((ceiling) => !isSystemFamily(parseVersion(ceiling)?.family ?? ''));
  if (unknown.length === 0) return [];
  const needs = artifacts.flatMap(({ file }) => files.versionsOf(file).needed.flatMap(({ versions }) => versions));
  const families = new Set([...new Set(needs)].flatMap((version) => parseVersion(version)?.family ?? []));
  const hint = families.size === 0 ? '' : `; they require ${listOf([...families].sort(), 8)}`;
  return unknown
    .filter((ceiling) => !families.has(parseVersion(ceiling)?.family ?? ''))
    .map((ceiling) => ({
      path: null,
      message: `--max-version ${ceiling} checks nothing, since no checked file requires a version of that family${hint}`,
    }));
}

/** The file's own needs that are past `--max-version`, or past what its wheel's tag allows. */
function excessesOf(
  run: Run,
  { path, file }: Located<LinkedFile>,
): { library: string; version: string; ceiling: string }[] {
  const { maxVersion } = run.settings;
  if (maxVersion.length === 0 && !run.confinement) return [];
  return run.files.versionsOf(file).needed.flatMap(({ library, versions }) => {
    const ceilings = [...maxVersion, ...(run.confinement?.ceilings(path, library) ?? [])];
    const limits = ceilings.map(parseVersion);
    return versions.flatMap((version) => {
      const needed = parseVersion(version);
      const ceiling = ceilings[limits.findIndex((limit) => isPast(needed, limit))];
      return ceiling === undefined ? [] : [{ library, version, ceiling }];
    });
  });
}

/** One fault per symbol, or per version that none uses. */
export function tooNewVersions(run: Run, { artifact }: Closure, load: Load): Fault[] {
  const excesses = excessesOf(run, artifact);
  if (excesses.length === 0) return [];
  const references = versionedReferences(run.session, load, load.artifact);
  const nameOf = symbolNames(
    run.session,
    references.map((reference) => reference.name),
  );
  return excesses.flatMap(({ library, version, ceiling }) => {
    const symbols = references
      .filter((it) => it.version === version && it.library === library)
      .map((it) => nameOf(it.name, version));
    return (symbols.length > 0 ? symbols : [null]).map((symbol) =>
      newFault(
        'version-too-new',
        artifact.path,
        `${symbol?.demangled ?? 'the file'} needs ${version}, which is past ${ceiling}`,
        {
          symbol,
          library,
          subject: version,
          advice: `A system whose ${library} ends at ${ceiling} cannot load this. Build on such a system or against its sysroot, or avoid these symbols.`,
          referencedBy: [referenceTo(artifact)],
        },
      ),
    );
  });
}
