/** A linked file does not tell which of its objects or archives makes a reference, but its build tree does. */
import { basename } from 'node:path';
import { isCheckedByItself } from '../linker/declared';
import type { Reference } from '../model/report';
import { Query } from '../native/search';
import { isLinked, isRefusal } from '../native/types';
import type { Run } from '../run';
import { groupBy, memo, once, uniqueBy } from '../support/collections';
import { isBuildTarget, type BuildTarget } from '../targets/build-system';
import type { TargetGraph } from '../targets/graph';
import type { Referrer } from './referrer';

/** The target whose code makes a reference. */
export interface User {
  target: BuildTarget;
  /** The object that it is in, where that is known. */
  object: string | null;
}

type UserFile = Pick<Reference, 'path' | 'member'>;

/** Gives the users of each of a referrer's symbols: at least its own target, if a build tree has one. */
export function usersIn(run: Run, referrer: Referrer): (symbol: { name: string; referencedBy: UserFile[] }) => User[] {
  const { graph, target, holder } = referrer;
  if (!graph || !isBuildTarget(target)) return () => [];
  const inInputs = once(() => referencesInInputs(run, referrer, target));
  const known = new Map<string, Map<string | null, User>>();
  return ({ name, referencedBy }) => {
    const stated = referencedBy.filter(({ path }) => path !== holder || !referrer.file || !isLinked(referrer.file));
    const places = stated.length > 0 ? stated : (inInputs().get(name) ?? []);
    const users = places.map((place) =>
      memo(
        memo(known, place.path, () => new Map<string | null, User>()),
        place.member,
        () => userAt(run, graph, target, place),
      ),
    );
    return users.length > 0 ? users : [{ target, object: null }];
  };
}

function referencesInInputs(run: Run, { symbols, inLink }: Referrer, target: BuildTarget): Map<string, UserFile[]> {
  const objects = target.objects().flatMap((path) => {
    const id = run.files.handle(path);
    return isRefusal(id) ? [] : { id, path };
  });
  const others = [...inLink.values()].filter(
    ({ path, file }) => !isLinked(file) && run.targets.treeOf(path) === target.tree,
  );
  const files = uniqueBy([...objects, ...others.map(({ path, file }) => ({ id: file.id, path }))], ({ id }) => id);
  const hits = new Query(
    run.session,
    'references',
    symbols.map(({ name }) => name),
  ).searchNow(files);
  return groupBy(
    hits.map(({ file: { path }, definition }) => ({ path, ...definition })),
    ({ name }) => name,
  );
}

/** The code of a package's archive, or of an object library that is only a part, counts as that of what holds it. */
function userAt(run: Run, graph: TargetGraph, linked: BuildTarget, { path, member }: UserFile): User {
  const holder = run.targets.targetOf(path);
  if (!isBuildTarget(holder) || holder.tree !== linked.tree) return { target: linked, object: null };
  const ending = `/${basename(member ?? path)}`;
  const isMember = (object: string): boolean => object.endsWith(ending);
  const object = member === null && path !== holder.output ? path : (holder.objects().find(isMember) ?? null);
  const library = object === null ? null : graph.objectLibraryOf(object);
  if (library && isCheckedByItself(graph, library)) return { target: library, object };
  return { target: holder.kind === 'static' ? holder : linked, object };
}
