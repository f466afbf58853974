import type { Finding } from '../model/report';
import { newFinding } from '../model/results';
import { versionedReferences, type Load } from '../native/binding';
import { symbolNames } from '../native/names';
import type { LinkedFile } from '../native/types';
import type { Run } from '../run';
import { memo } from '../support/collections';
import type { Closure } from './closure';
import { referenceTo } from './library-findings';
import { adviceOnShadow, shadowsIn } from './shadows';
import type { Loaded } from './types';

type Needs = LinkedFile['versionNeeds'][number];

export function missingVersions(run: Run, closure: Closure, load: Load): Finding[] {
  if (!closure.process.search.rules.checksVersions) return [];
  const findings = new Map<string, Finding>();
  closure.members.forEach((member) =>
    member.file.versionNeeds.forEach((needs) => {
      const library = closure.process.named(needs.library);
      if (!library) return;
      const lacking = library.file.versions
        ? lackingVersions(needs, library.file.versions)
        : fatalVersions(run, closure, load, member, library);
      for (const version of lacking) {
        const describe = (): Finding => missingVersion(closure, needs.library, library, version);
        memo(findings, `${needs.library}\0${version}`, describe).referencedBy.push(referenceTo(member));
      }
    }),
  );
  return [...findings.values()];
}

export function hasVersions({ versions }: LinkedFile, needs: Needs): boolean {
  return versions !== null && lackingVersions(needs, versions).length === 0;
}

const versionSets = new WeakMap<string[], Set<string>>();

/** A library that defines no versions at all only draws a warning. */
function lackingVersions(needs: Needs, versions: string[]): string[] {
  const defined = versionSets.get(versions) ?? new Set(versions);
  versionSets.set(versions, defined);
  return defined.size === 0 ? [] : needs.versions.filter((version) => !defined.has(version));
}

/** The loader aborts when a reference binds to the library that its version is needed from, and that has no table. */
function fatalVersions(run: Run, closure: Closure, load: Load, member: Loaded, library: Loaded): string[] {
  const fatal = versionedReferences(run.session, load, closure.scope.indexOf(member)).filter(
    (it) => closure.scope[it.binder ?? -1] === library && closure.process.named(it.library ?? '') === library,
  );
  return [...new Set(fatal.flatMap((reference) => reference.version ?? []))];
}

export function adviceOnOldLibrary({ path, name }: Loaded): string {
  return `${path} is not the ${name} that its users were built against, and most likely older. Load a newer copy, or build them against this one.`;
}

function missingVersion(closure: Closure, name: string, library: Loaded, version: string): Finding {
  const shadow = shadowsIn(closure).find((it) => it.taken === library && it.copy.file.versions?.includes(version));
  const lack = library.file.versions ? 'lacks' : 'has no version information, and so not';
  return newFinding('missing-version', closure.artifact.path, `${library.path} ${lack} version ${version}`, {
    library: name,
    subject: version,
    cause: shadow ? 'shadowed-library' : null,
    advice: shadow ? adviceOnShadow(shadow, closure) : adviceOnOldLibrary(library),
  });
}

interface Version {
  family: string;
  numbers: number[];
}

/** Marks that have no number, with the release that brought them. */
const NAMED_VERSIONS: Record<string, string> = {
  GLIBC_ABI_DT_RELR: 'GLIBC_2.36',
  GLIBC_ABI_DT_X86_64_PLT: 'GLIBC_2.36',
};

function parseVersion(name: string): Version | null {
  const [, family, numbers] = /^(.+?)_(\d+(?:[._]\d+)*)[a-z]?$/.exec(NAMED_VERSIONS[name] ?? name) ?? [];
  return family === undefined || numbers === undefined ? null : { family, numbers: numbers.split(/[._]/).map(Number) };
}

function isPast(version: Version | null, ceiling: Version | null): boolean {
  if (!version || version.family !== ceiling?.family) return false;
  const differences = version.numbers.map((number, place) => number - (ceiling.numbers[place] ?? 0));
  return (differences.find((difference) => difference !== 0) ?? 0) > 0;
}

/** The file's own needs that are past `--max-version`. */
export function excessesOf(run: Run, file: LinkedFile): { library: string; version: string; ceiling: string }[] {
  const { maxVersion } = run.settings;
  if (maxVersion.length === 0) return [];
  return file.versionNeeds.flatMap(({ library, versions }) =>
    versions.flatMap((version) => {
      const ceiling = maxVersion.find((it) => isPast(parseVersion(version), parseVersion(it)));
      return ceiling === undefined ? [] : [{ library, version, ceiling }];
    }),
  );
}

/** One finding per symbol, or per version that none uses. */
export function tooNewVersions(run: Run, { artifact }: Closure, load: Load): Finding[] {
  const excesses = excessesOf(run, artifact.file);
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
      newFinding(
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
