import type { Unresolved } from '../model/unresolved';
import { declaredLibraries } from '../linker/declared';
import { listedLibraries } from '../linker/failed-links';
import { LinkInputs, everythingAs } from '../linker/link-inputs';
import { systemDirectories } from '../linker/runtime';
import { isLinked, isRefusal, type Binary, type FileId, type Located } from '../native/types';
import type { Run } from '../run';
import { memo } from '../support/collections';
import { isBuildTarget, isLinkedTarget, type BuildTarget } from '../targets/build-system';
import type { TargetGraph } from '../targets/graph';
import type { Target } from '../targets/types';

/** A file that lacks symbols, with what decides which definitions can serve it. */
export interface Referrer extends Unresolved {
  /** Null where the holder is not on this machine. */
  file: Binary | null;
  target: Target | null;
  tree: string | null;
  graph: TargetGraph | null;
  /** The files of its scope that can be read. */
  present: Map<FileId, Located>;
  /** Their paths, by soname. */
  sonames: Map<string, string>;
  /** The libraries on its target's link line. */
  linkLine: Map<FileId, Located>;
  /** Those and the present ones. */
  inLink: Map<FileId, Located>;
}

const NONE = new Map<FileId, Located>();

type ScopeFiles = Pick<Referrer, 'present' | 'sonames'>;

export function toReferrers(run: Run, all: Unresolved[]): Referrer[] {
  // The inputs of a link unit share one scope, which may be long.
  const scopes = new Map<string[], ScopeFiles>();
  const byTarget = new Map<BuildTarget, Map<FileId, Located>>();
  return all.map((unresolved) => {
    const scope = memo(scopes, unresolved.scope, () => openScope(run, unresolved.scope));
    const file = run.files.open(unresolved.holder);
    const [target, tree] = [run.targets.targetOf(unresolved.holder), run.targets.treeOf(unresolved.holder)];
    const graph = isBuildTarget(target) ? run.targets.graphAt(target.tree) : null;
    const linkLine =
      graph && isBuildTarget(target)
        ? memo(byTarget, target, () => new Map(linkLineOf(run, graph, target).map((it) => [it.file.id, it])))
        : NONE;
    return {
      ...unresolved,
      ...scope,
      file: isRefusal(file) ? null : file,
      target,
      tree,
      graph,
      inLink: linkLine.size === 0 ? scope.present : new Map([...linkLine, ...scope.present]),
      linkLine,
    };
  });
}

function openScope(run: Run, paths: string[]): ScopeFiles {
  const scope: ScopeFiles = { present: new Map(), sonames: new Map() };
  for (const path of paths) {
    const file = run.files.open(path);
    if (isRefusal(file)) continue;
    scope.present.set(file.id, { path, file });
    if (isLinked(file) && file.soname !== null) scope.sonames.set(file.soname, path);
  }
  return scope;
}

const linkLines = new WeakMap<BuildTarget, Located[]>();

export function linkLineOf(run: Run, graph: TargetGraph, target: BuildTarget): Located[] {
  return memo(linkLines, target, () => readLinkLine(run, graph, target));
}

/** A static or object library has no link line, but hands on what it declares. */
function readLinkLine(run: Run, graph: TargetGraph, target: BuildTarget): Located[] {
  const { files, optionalLibraries, libraryDirs } = isLinkedTarget(target)
    ? listedLibraries(target)
    : declaredLibraries(graph, target);
  if (files.length + optionalLibraries.length === 0) return [];
  const inputs = new LinkInputs(run, [...libraryDirs.map((path) => ({ path, rule: '-L' })), ...systemDirectories(run)]);
  for (const { path } of files) inputs.addPath(path, everythingAs('lend'));
  for (const name of optionalLibraries) inputs.addLibrary(name, everythingAs('lend'));
  return inputs.list;
}
