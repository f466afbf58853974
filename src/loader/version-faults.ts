import type { Fault } from '../model/fault';
import { newFault } from '../model/results';
import { versionedReferences } from '../native/binding';
import type { Run } from '../run';
import { unique } from '../support/collections';
import type { Bound } from './bound';
import type { Closure } from './closure';
import type { Ledger } from './ledger';
import { referenceTo } from './library-faults';
import { adviceOnShadow, shadowsIn } from './shadows';
import type { Library } from './types';

export function findMissingVersions(run: Run, bound: Bound, ledger: Ledger): void {
  const { closure, binding } = bound;
  for (const { holder, name, library: position, versions } of binding.versions) {
    const [member, library] = [closure.scope[holder], closure.scope[position]] as [Library, Library];
    const lack = versions ? 'lacks' : 'has no version information, and so not';
    for (const version of versions ?? fatalVersions(run, bound, holder, library)) {
      const fault = newFault('missing-version', closure.artifact.path, `${library.path} ${lack} version ${version}`, {
        library: name,
        subject: version,
        referencedBy: [referenceTo(member)],
        ...causeOf(run, closure, library, version),
      });
      ledger.share(fault.artifact, member.path, `${fault.message} ${fault.advice}`, () => fault);
    }
  }
}

/** Before 2.41, the loader aborts when a reference binds to the library that its version is needed from, and that has no table. */
function fatalVersions(run: Run, { closure, load }: Bound, holder: number, library: Library): string[] {
  if (closure.process.search.rules.isAtLeast([2, 41])) return [];
  const fatal = versionedReferences(run.session, load, holder).filter(
    (it) => closure.scope[it.binder ?? -1] === library && closure.process.named(it.library ?? '') === library,
  );
  return unique(fatal.flatMap((reference) => reference.version ?? []));
}

export function adviceOnOldLibrary({ path, name }: Library): string {
  return `${path} is not the ${name} that its users were built against, and most likely older. Load a newer copy, or build them against this one.`;
}

function causeOf({ files }: Run, closure: Closure, library: Library, version: string): Pick<Fault, 'cause' | 'advice'> {
  const shadow = shadowsIn(closure).find(
    ({ taken, copy }) => taken === library && files.versionsOf(copy.file).defined.includes(version),
  );
  return shadow
    ? { cause: 'shadowed-library', advice: adviceOnShadow(shadow, closure) }
    : { cause: null, advice: adviceOnOldLibrary(library) };
}
