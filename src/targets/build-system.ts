import type { Edit } from '../model/report';
import { uniqueBy } from '../support/collections';
import type { Addition, Target, TargetKind } from './types';

/** A target in one configuration of a build tree. Its paths are absolute. */
export interface BuildTarget extends Target {
  tree: string;
  kind: TargetKind;
  /** The objects that go directly into its output. */
  objects(): string[];
  /** The libraries on its link line: paths, and `-l` flags. */
  libraries(): string[];
}

/** What a build tree records. Any method may throw on a damaged file. */
export interface BuildGraph {
  /** The target that builds the library, program or object with this real path. */
  targetOf(path: string): BuildTarget | null;
  /** The real paths of the libraries and programs that it writes outside the tree. */
  outsideOutputs(): string[];
  /** The recorded inputs of an object; null unless the graph builds it. */
  inputsOf(object: string): string[] | null;
  /** The chain of names from `provider` to `user`, if it forbids `user` to link `provider`. */
  cycle(user: BuildTarget, provider: BuildTarget): string[] | null;
  /** No addition is the user itself, closes a cycle, or is a program or plugin of this tree. */
  edit(user: BuildTarget, additions: Addition[]): Edit | null;
}

/** Reads a file that the graph can do without. If it is damaged, the user is warned and the result is null. */
export type Attempt = <T>(read: () => T) => T | null;

/** To support another build system, implement this and list it in `trees.ts`. */
export interface BuildSystem {
  isRoot(directory: string): boolean;
  /** The directories that hold the tree's libraries and objects. */
  outputDirectories(root: string): string[];
  /** Matches the paths, relative to the root, where a file is of no use unless the graph builds it. */
  workArea: RegExp | null;
  /** Matches the paths that are never of use, such as those of compiler probes. */
  scratchArea: RegExp | null;
  read(root: string, attempt: Attempt): BuildGraph;
}

/** The additions that a graph builds itself, as its own targets, and the rest. */
export function splitAdditions<T extends BuildTarget>(
  additions: Addition[],
  user: T,
): { own: T[]; outside: Addition[] } {
  const isOwn = (target: Target | null): target is T => target?.tree === user.tree;
  return {
    own: uniqueBy(additions.map(({ target }) => target).filter(isOwn), ({ name }) => name),
    outside: additions.filter(({ target }) => !isOwn(target)),
  };
}
