import { basename } from 'node:path';
import type { Fault } from '../model/fault';
import { newFault } from '../model/results';
import type { KnownCause, Unresolved } from '../model/unresolved';
import type { Binding, BoundReference } from '../native/binding';
import { symbolNames } from '../native/names';
import type { Run } from '../run';
import { groupBy, unique, uniqueBy } from '../support/collections';
import { versionedName } from '../support/symbol-versions';
import { unmetList, type Bound } from './bound';
import type { Closure, MissingNeed } from './closure';
import { lendersOf } from './hosts/lenders';
import type { Ledger } from './ledger';
import { referenceTo } from './library-faults';
import { shadowCauses, shadowsIn } from './shadows';
import { isFound, type Library, type Need } from './types';
import { adviceOnOldLibrary } from './version-faults';

const at = ({ scope }: Closure, position: number | null): Library => scope[position ?? -1] as Library;

/**
 * Parts each file's unmet references into notes on what a host lends, and the rest, for diagnosis. `absent` are the
 * libraries that may have had them. Tells whether there is such a rest.
 */
export function findUnmet(run: Run, bound: Bound, absent: MissingNeed[], ledger: Ledger): boolean {
  const { closure, binding } = bound;
  const lenders = lendersOf(run, bound);
  const shadows = shadowsIn(closure).map(({ id }) => id);
  const all = binding.unmet.map(({ holder: position, list }) => {
    const holder = at(closure, position);
    const missing = missingBelow(closure, absent, holder);
    const key = [list, lenders.key, missing.map(({ name }) => name), shadows, closure.host?.path].join('\0');
    return ledger.shareLacks(closure.artifact.path, holder.path, key, () => {
      const references = unmetList(run, list);
      const byLender = groupBy(references, lenders.among(references));
      const rest = byLender.get(null);
      return {
        notes: [...byLender].flatMap(([host, lent]) => {
          const advice = `These symbols are left to ${host}, and are not verified. Name the program with --host to verify them.`;
          return host === null ? [] : hostNotes(run, closure.artifact, holder, lent, { host, advice });
        }),
        unresolved: rest ? toUnresolved(run, closure, holder, missing, rest) : null,
      };
    });
  });
  return all.some(({ unresolved }) => unresolved !== null);
}

export function hostNotes(
  run: Run,
  artifact: Library,
  holder: Library,
  references: BoundReference[],
  { host, advice }: { host: string; advice: string },
): Fault[] {
  const nameOf = symbolNames(
    run.session,
    references.map((reference) => reference.name),
  );
  const referencedBy = [referenceTo(holder)];
  return references.map(({ name, version }) => {
    const symbol = nameOf(name, version);
    const details = { symbol, advice, referencedBy };
    return newFault('host-provided', artifact.path, `${symbol.demangled} is left to ${host}`, details);
  });
}

function toUnresolved(
  run: Run,
  closure: Closure,
  holder: Library,
  missing: MissingNeed[],
  references: BoundReference[],
): Unresolved {
  const shadowCause = shadowCauses(run, closure, references);
  return {
    artifact: closure.artifact.path,
    holder: holder.path,
    intoSharedLibrary: holder.file.kind === 'shared-library',
    libc: closure.process.search.rules.libc,
    scope: closure.scope.map((loaded) => loaded.path),
    host: closure.host?.path,
    symbols: references.map((reference) => {
      const expected = closure.process.named(reference.library ?? '');
      return {
        name: reference.name,
        version: reference.version,
        referencedBy: [referenceTo(holder)],
        known: (expected ? undefined : notFoundCause(reference, missing)) ?? shadowCause(reference),
        fallbackAdvice: expected && adviceOnOldLibrary(expected),
      };
    }),
  };
}

/** The missing libraries that a file may have counted on, nearest first: its own, or a plugin's host's too. */
function missingBelow({ process, artifact, host }: Closure, missing: MissingNeed[], holder: Library): MissingNeed[] {
  if (missing.length === 0) return [];
  const below = process.loadClosure(holder === artifact && host ? [holder, host] : [holder]);
  const needs = new Set<Need>(missing);
  return below.flatMap((loaded) => process.needsOf(loaded)).filter((need): need is MissingNeed => needs.has(need));
}

/** Libraries of a system or of the CUDA toolkit that are often absent where a check runs, and export no C++ name. */
const C_LIBRARY =
  /^lib(?:c\.musl-x86_64|z|expat|GL|X\w+|ICE|SM|g(?:lib|object|thread)-2\.0|cu(?:dart|blas|blasLt|dnn|fft|file|pti|rand|solver|sparse|sparseLt)|nccl|nvrtc|nvToolsExt)\.so/;

function notFoundCause(
  { name: symbol, library: named }: BoundReference,
  absent: MissingNeed[],
): KnownCause | undefined {
  const missing = symbol.startsWith('_Z')
    ? absent.filter(({ name }) => name === named || !C_LIBRARY.test(name))
    : absent;
  const library = (missing.find((need) => need.name === named) ?? missing[0])?.name;
  if (library === undefined) return undefined;
  const advice = `These probably come from ${library}, which is not found.`;
  const suspects = library === named ? undefined : missing.map(({ name }) => name);
  return { cause: 'library-not-found', library, advice, suspects };
}

export function indirectDependencies(run: Run, closure: Closure, { indirect }: Binding): Fault[] {
  const nameOf = symbolNames(
    run.session,
    indirect.map((reference) => reference.name),
  );
  return uniqueBy(indirect, versionedName).map((reference) => {
    const symbol = nameOf(reference.name, reference.version);
    const library = at(closure, reference.binder);
    const through = basename((closure.process.parentOf(library) ?? library).path);
    const message = `${symbol.demangled} is met only by ${library.name}, which the file does not list`;
    return newFault('indirect-dependency', closure.artifact.path, message, {
      symbol,
      library: library.name,
      advice: `${library.name} is loaded only because ${through} needs it. Link it directly.`,
      referencedBy: [referenceTo(closure.artifact)],
      providers: [{ path: library.path, member: null, target: null, package: null }],
    });
  });
}

export function unusedDependencies(closure: Closure, { unused }: Binding): Fault[] {
  const { artifact, process } = closure;
  const idle = unused.map((position) => at(closure, position));
  // A filter stands for its filtees, and musl's C library is there whether listed or not.
  const isIdle = (it: Library): boolean =>
    idle.includes(it) && it.file.filters.length === 0 && it.file !== process.search.rules.interpreter?.file;
  const needs = process
    .needsOf(artifact)
    .filter((need) => !need.isFilter && isFound(need.outcome) && isIdle(need.outcome));
  return unique(needs.map((need) => need.name)).map((library) =>
    newFault('unused-dependency', artifact.path, `nothing binds to ${library}`, {
      library,
      advice:
        'Nothing binds to these libraries. Unless their constructors are wanted, stop linking them, or link with --as-needed.',
      referencedBy: [referenceTo(artifact)],
    }),
  );
}
