import { dirname, join } from 'node:path';
import { memo } from '../support/collections';
import { directoryOf, isDirectory, isFile, isWithin, namesIn, realPath } from '../support/paths';
import { bazel } from './bazel';
import type { Attempt, BuildGraph, BuildSystem } from './build-system';
import { cmake } from './cmake';
import { TargetGraph } from './graph';
import { libtool } from './libtool';
import { meson } from './meson';
import { plainNinja } from './ninja';

/** The first that recognises a directory wins. */
const BUILD_SYSTEMS: BuildSystem[] = [cmake, meson, bazel, libtool, plainNinja];
/** Nobody builds in the system's own directories, so a sweep of them need not probe each for a tree. */
const SYSTEM_FILE = /^(?:\/usr)?\/(?:lib(?:32|64|exec)?|s?bin)\//;

/** A build tree, whose graph is read on first need. */
export class Tree {
  private graph: BuildGraph | null | undefined;
  private outside: Set<string> | null = null;
  readonly targets = new TargetGraph(this);

  constructor(
    readonly root: string,
    readonly system: BuildSystem | null,
    private readonly attempt: Attempt,
  ) {}

  /** Null where the graph has no answer, or is damaged. */
  ask<T>(question: (graph: BuildGraph) => T | null): T | null {
    if (this.graph === undefined) this.graph = this.attempt(() => this.system?.read(this.root, this.attempt) ?? null);
    const { graph } = this;
    return graph && this.attempt(() => question(graph));
  }

  get isReadable(): boolean {
    return this.ask(() => true) ?? false;
  }

  outsideOutputs(): Set<string> {
    return (this.outside ??= new Set(this.ask((graph) => graph.outsideOutputs())));
  }
}

/** Finds the tree of a file. Outside any tree, that costs one look-up for each file and a few probes a directory. */
export class Trees {
  private readonly known = new Map<string, Tree>();
  private readonly enclosing = new Map<string, Tree | null>();
  private readonly byDirectory = new Map<string, Tree | null>();
  private readonly realPaths = new Map<string, string>();

  constructor(
    buildDir: string | null,
    private readonly attempt: Attempt,
  ) {
    if (buildDir === null || this.at(buildDir)) return;
    // Its build system is unknown, but it still holds providers.
    this.known.set(realPath(buildDir), new Tree(realPath(buildDir), null, attempt));
    this.enclosing.clear();
  }

  /** The tree that a directory is, lies in, or links to as a Bazel workspace does. */
  at(directory: string): Tree | null {
    const known = this.known.get(directory);
    if (known) return known;
    const places = [directory, join(directory, 'bazel-out')];
    return this.treeAround(realPath(places.findLast(isDirectory) ?? directory));
  }

  treeOf(path: string): Tree | null {
    const tree = SYSTEM_FILE.test(path) ? null : this.treeOfDirectory(directoryOf(path));
    if (tree || this.known.size === 0) return tree;
    const real = memo(this.realPaths, path, realPath);
    const trees = [...this.known.values()];
    return trees.find((it) => isWithin(real, it.root)) ?? trees.find((it) => it.outsideOutputs().has(real)) ?? null;
  }

  private treeOfDirectory(directory: string): Tree | null {
    return memo(this.byDirectory, directory, () => this.treeAround(realPath(directory)));
  }

  private treeAround(directory: string): Tree | null {
    return memo(this.enclosing, directory, () => {
      const tree = this.rootedAt(directory);
      if (tree) return tree;
      if (isFile(join(directory, 'CMakeLists.txt'))) this.noteTreesBelow(directory);
      return directory === '/' ? null : this.treeAround(dirname(directory));
    });
  }

  private rootedAt(directory: string): Tree | null {
    const known = this.known.get(directory);
    const system = known ? null : BUILD_SYSTEMS.find((candidate) => candidate.isRoot(directory));
    return system ? memo(this.known, directory, () => new Tree(directory, system, this.attempt)) : (known ?? null);
  }

  /** A project that writes its libraries among its sources usually has its build tree there too. */
  private noteTreesBelow(sources: string): void {
    const children = (directory: string): string[] => namesIn(directory).map((name) => join(directory, name));
    const candidates = [sources, join(sources, 'build'), join(sources, 'out/build')].flatMap(children);
    for (const directory of candidates) if (cmake.isRoot(directory)) this.rootedAt(realPath(directory));
  }
}
