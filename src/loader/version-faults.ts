import type { Fault } from '../model/fault';
import { newFault } from '../model/results';
import { versionedReferences, type Load } from '../native/binding';
import type { LinkedFile } from '../native/types';
import type { Run } from '../run';
import type { Closure } from './closure';
import type { Ledger } from './ledger';
import { referenceTo } from './library-faults';
import { adviceOnShadow, shadowsIn } from './shadows';
import type { Loaded } from './types';

type Needs = LinkedFile['versionNeeds'][number] & {
  /** The last library that these were found to be met by. Nearly every load has that same one. */
  metBy?: LinkedFile;
};

export function findMissingVersions(run: Run, closure: Closure, load: Load, ledger: Ledger): void {
  if (!closure.process.search.rules.checksVersions) return;
  const { members, process } = closure;
  for (let position = 0; position < members.length; position++) {
    const member = members[position] as Loaded;
    const { versionNeeds } = member.file;
    for (let index = 0; index < versionNeeds.length; index++) {
      const needs = versionNeeds[index] as Needs;
      const library = process.named(needs.library);
      if (!library || needs.metBy === library.file) continue;
      const lacking = library.file.versions
        ? lackingVersions(needs, library.file, library.file.versions)
        : fatalVersions(run, closure, load, member, library);
      if (lacking.length > 0) report(closure, member, needs.library, library, lacking, ledger);
    }
  }
}

function report(
  closure: Closure,
  member: Loaded,
  name: string,
  library: Loaded,
  lacking: string[],
  ledger: Ledger,
): void {
  for (const version of lacking) {
    const fault = { ...missingVersion(closure, name, library, version), referencedBy: [referenceTo(member)] };
    ledger.share(fault.artifact, member.path, `${fault.message} ${fault.advice}`, () => fault);
  }
}

/** A library that defines no versions at all only draws a warning. */
function lackingVersions(needs: Needs, library: LinkedFile, defined: string[]): string[] {
  const lacking = defined.length === 0 ? [] : needs.versions.filter((version) => !defined.includes(version));
  if (lacking.length === 0) needs.metBy = library;
  return lacking;
}

/** Before 2.41, the loader aborts when a reference binds to the library that its version is needed from, and that has no table. */
function fatalVersions(run: Run, closure: Closure, load: Load, member: Loaded, library: Loaded): string[] {
  if (closure.process.search.rules.isAtLeast([2, 41])) return [];
  const fatal = versionedReferences(run.session, load, closure.scope.indexOf(member)).filter(
    (it) => closure.scope[it.binder ?? -1] === library && closure.process.named(it.library ?? '') === library,
  );
  return [...new Set(fatal.flatMap((reference) => reference.version ?? []))];
}

export function adviceOnOldLibrary({ path, name }: Loaded): string {
  return `${path} is not the ${name} that its users were built against, and most likely older. Load a newer copy, or build them against this one.`;
}

function missingVersion(closure: Closure, name: string, library: Loaded, version: string): Fault {
  const shadow = shadowsIn(closure).find((it) => it.taken === library && it.copy.file.versions?.includes(version));
  const lack = library.file.versions ? 'lacks' : 'has no version information, and so not';
  return newFault('missing-version', closure.artifact.path, `${library.path} ${lack} version ${version}`, {
    library: name,
    subject: version,
    cause: shadow ? 'shadowed-library' : null,
    advice: shadow ? adviceOnShadow(shadow, closure) : adviceOnOldLibrary(library),
  });
}
