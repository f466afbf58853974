import { toInputError, type InputError } from '../model/errors';
import type { Progress } from '../model/options';
import { bindLoads, unmetReferences, type Binding, type BoundReference, type Load } from '../native/binding';
import { isRefusal, type LinkedFile, type Located } from '../native/types';
import { perRun, type Run } from '../run';
import { memo, unique } from '../support/collections';
import { inBackground } from '../support/promises';
import { loadClosure, type Closure } from './closure';
import type { LoadContext } from './context';
import type { Library } from './types';

/** An artifact's closure, with its references bound. */
export interface Bound {
  located: Located<LinkedFile>;
  closure: Closure;
  /** The closure as the addon takes it. */
  load: Load;
  binding: Binding;
}

export interface LoadRequest {
  located: Located<LinkedFile>;
  /** By default, the one that the options give. */
  context?: LoadContext;
}

/** So many closures are bound in the background while the next are being found. It also bounds a sweep's memory. */
const STRIDE = 256;

/** Loads each file and binds its references, and hands on the outcomes in order. */
export async function bindEach(
  run: Run,
  requests: readonly LoadRequest[],
  take: (outcome: Bound | InputError) => void,
  progress: Progress | null = null,
): Promise<void> {
  const start = async (stride: readonly LoadRequest[]): Promise<(Bound | InputError)[]> => {
    const errors: InputError[] = [];
    const loaded: Omit<Bound, 'binding'>[] = [];
    stride.forEach(({ located, context }) => {
      try {
        const closure = loadClosure(run, located, context);
        loaded.push({ located, closure, load: toLoad(closure) });
      } catch (thrown) {
        errors.push(toInputError(thrown, located.path));
      }
    });
    const bindings = await bindLoads(
      run.session,
      loaded.map(({ load }) => load),
      progress,
    );
    const bound = loaded.map(({ located, closure, load }, index): Bound | InputError => {
      const binding = bindings[index] as (typeof bindings)[number];
      if (isRefusal(binding)) return { path: located.path, code: binding.code, message: binding.message };
      return { located, closure, load, binding };
    });
    return [...bound, ...errors];
  };
  let previous: Promise<(Bound | InputError)[]> | undefined;
  for (let first = 0; first < requests.length || previous; first += STRIDE) {
    const current = first < requests.length ? inBackground(start(requests.slice(first, first + STRIDE))) : undefined;
    (await previous)?.forEach(take);
    if (previous && current) await run.session.pause();
    previous = current;
  }
}

export function isBound(outcome: Bound | InputError): outcome is Bound {
  return 'binding' in outcome;
}

const unmetLists = perRun(() => new Map<number, BoundReference[]>());

export function unmetList(run: Run, list: number): BoundReference[] {
  return memo(unmetLists(run), list, () => unmetReferences(run.session, list));
}

/** The references of the artifact itself that nothing meets. */
export function ownUnmet(run: Run, { load, binding: { unmet } }: Pick<Bound, 'load' | 'binding'>): BoundReference[] {
  return unmet[0]?.holder === load.artifact ? unmetList(run, unmet[0].list) : [];
}

export function toLoad({ process, artifact, members, scope, lenders }: Closure): Load {
  const { libc, interpreter } = process.search.rules;
  const positionOf = (library: Library): number => scope.indexOf(library);
  const ids = scope.map(({ file }) => file.id);
  const listed = process.librariesOf(artifact);
  const granted = [artifact].concat(lenders);
  listed.forEach((library) => library.file.filters.length > 0 && granted.push(...process.filteesOf(library)));
  const loader = interpreter ? ids.indexOf(interpreter.file.id) : -1;
  return {
    libc,
    scope: ids,
    artifact: positionOf(artifact),
    members: members === scope ? null : members.map(positionOf),
    listed: listed.map(positionOf),
    granted: granted.map(positionOf).concat(loader < 0 ? [] : loader),
    aliases: unique(process.aliases).map((name) => {
      const position = scope.indexOf(process.named(name) as Library);
      return [name, position < 0 ? null : position];
    }),
  };
}
