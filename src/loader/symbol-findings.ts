import { basename } from 'node:path';
import type { Finding } from '../model/report';
import { newFinding } from '../model/results';
import type { KnownCause, Unresolved } from '../model/unresolved';
import type { Binding, BoundReference } from '../native/binding';
import { symbolNames } from '../native/names';
import type { Run } from '../run';
import { groupBy, unique, uniqueBy } from '../support/collections';
import type { Closure, MissingNeed } from './closure';
import { lenders } from './host-symbols';
import { referenceTo } from './library-findings';
import { shadowCauses } from './shadows';
import { isFound, type Loaded } from './types';
import { adviceOnOldLibrary } from './version-findings';

const at = ({ scope }: Closure, position: number | null): Loaded => scope[position ?? -1] as Loaded;
const keyOf = ({ name, version }: BoundReference): string => (version === null ? name : `${name}@${version}`);

/** Parts the unmet references into notes on what a host lends, and the rest, for diagnosis. */
export function sortUnmet(
  run: Run,
  closure: Closure,
  unmet: BoundReference[],
): { notes: Finding[]; unresolved: Unresolved[] } {
  const byLender = groupBy(unmet, lenders(run, closure, unmet));
  const notes = [...byLender].flatMap(([host, references]) =>
    host === null ? [] : hostNotes(run, closure, host, references),
  );
  const rest = byLender.get(null);
  return { notes, unresolved: rest ? toUnresolved(run, closure, rest) : [] };
}

function hostNotes(run: Run, closure: Closure, host: string, references: BoundReference[]): Finding[] {
  const nameOf = symbolNames(
    run.session,
    references.map((reference) => reference.name),
  );
  const advice = `These symbols are left to ${host}, and are not verified. Name the program with --host to verify them.`;
  const notes = new Map<string, Finding>();
  references.forEach((reference) => {
    const from = referenceTo(at(closure, reference.holder));
    const known = notes.get(keyOf(reference));
    if (known) return void known.referencedBy.push(from);
    const symbol = nameOf(reference.name, reference.version);
    const details = { symbol, advice, referencedBy: [from] };
    const message = `${symbol.demangled} is left to ${host}`;
    notes.set(keyOf(reference), newFinding('host-provided', closure.artifact.path, message, details));
  });
  return [...notes.values()];
}

function toUnresolved(run: Run, closure: Closure, references: BoundReference[]): Unresolved[] {
  const shadowCause = shadowCauses(run, closure, references);
  const scope = closure.scope.map((loaded) => loaded.path);
  return [...groupBy(references, (reference) => at(closure, reference.holder))].map(([holder, own]) => {
    const missing = missingBelow(closure, holder);
    return {
      artifact: closure.artifact.path,
      holder: holder.path,
      intoSharedLibrary: holder.file.kind === 'shared-library',
      libc: closure.process.search.rules.libc,
      scope,
      host: closure.host?.path,
      symbols: own.map((reference) => {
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
  });
}

/** The missing libraries that a file may have counted on, nearest first: its own, or a plugin's host's too. */
function missingBelow({ process, missing, artifact, host }: Closure, holder: Loaded): MissingNeed[] {
  if (missing.length === 0) return [];
  const below = process.loadClosure(holder === artifact && host ? [holder, host] : [holder]);
  return below.flatMap((loaded) => loaded.needs ?? []).filter((need): need is MissingNeed => !isFound(need.outcome));
}

function notFoundCause({ library: named }: BoundReference, missing: MissingNeed[]): KnownCause | undefined {
  const library = (missing.find((need) => need.name === named) ?? missing[0])?.name;
  if (library === undefined) return undefined;
  return { cause: 'library-not-found', library, advice: `These probably come from ${library}, which is not found.` };
}

export function indirectDependencies(run: Run, closure: Closure, { indirect }: Binding): Finding[] {
  const nameOf = symbolNames(
    run.session,
    indirect.map((reference) => reference.name),
  );
  return uniqueBy(indirect, keyOf).map((reference) => {
    const symbol = nameOf(reference.name, reference.version);
    const library = at(closure, reference.binder);
    const through = basename(library.parent?.path ?? library.path);
    const message = `${symbol.demangled} is met only by ${library.name}, which the file does not list`;
    return newFinding('indirect-dependency', closure.artifact.path, message, {
      symbol,
      library: library.name,
      advice: `${library.name} is loaded only because ${through} needs it. Link it directly.`,
      referencedBy: [referenceTo(closure.artifact)],
      providers: [{ path: library.path, member: null, target: null, package: null }],
    });
  });
}

export function unusedDependencies(closure: Closure, { unused }: Binding): Finding[] {
  const { artifact, process } = closure;
  const idle = unused.map((position) => at(closure, position));
  // A filter stands for its filtees, and musl's C library is there whether listed or not.
  const isIdle = (it: Loaded): boolean =>
    idle.includes(it) && it.file.filters.length === 0 && it.file !== process.search.rules.interpreter?.file;
  const needs = (artifact.needs ?? []).filter(
    (need) => !need.isFilter && isFound(need.outcome) && isIdle(need.outcome),
  );
  return unique(needs.map((need) => need.name)).map((library) =>
    newFinding('unused-dependency', artifact.path, `nothing binds to ${library}`, {
      library,
      advice:
        'Nothing binds to these libraries. Unless their constructors are wanted, stop linking them, or link with --as-needed.',
      referencedBy: [referenceTo(artifact)],
    }),
  );
}
