import { toInputError } from '../model/errors';
import type { Edit, Warning } from '../model/report';
import { memo } from '../support/collections';
import { isWithin, realPath, statOrNull } from '../support/paths';
import { isBuildTarget, isLibrary, type Attempt, type BuildTarget } from './build-system';
import { DebianPackages } from './dpkg';
import type { TargetGraph } from './graph';
import { InstalledTargets } from './installed';
import { librariesIn, namesLibrary } from './link-line';
import { Trees, type Tree } from './trees';
import type { Addition, StaleObject, Target, Targets } from './types';

export interface TargetsOptions {
  buildDir: string | null;
  warn: (warning: Warning) => void;
}

/** What it has read stays cached, so open one for each run. */
export function openTargets({ buildDir, warn }: TargetsOptions): Targets {
  const warned = new Set<string | null>();
  const attempt: Attempt = (read) => {
    try {
      return read();
    } catch (thrown) {
      const { path, message } = toInputError(thrown);
      if (!warned.has(path)) warn({ path, message: `${message}; what this build file records is left out` });
      warned.add(path);
      return null;
    }
  };
  return new AllTargets(new Trees(buildDir, attempt), new InstalledTargets(attempt));
}

class AllTargets implements Targets {
  private readonly debian = new DebianPackages();
  private readonly built = new Map<string, BuildTarget | null>();
  private readonly times = new Map<string, number | null>();
  private readonly cycles = new Map<Target, Map<Target, string[] | null>>();

  constructor(
    private readonly trees: Trees,
    private readonly installed: InstalledTargets,
  ) {}

  treeOf(path: string): string | null {
    return this.trees.treeOf(path)?.root ?? null;
  }

  graphAt(directory: string): TargetGraph | null {
    const tree = this.trees.at(directory);
    return tree?.isReadable ? tree.targets : null;
  }

  targetOf(path: string): Target | null {
    return this.builtBy(path) ?? this.installed.targetOf(path);
  }

  providerPaths(root: string): string[] {
    const tree = this.trees.at(root);
    return tree?.system ? [...tree.system.outputDirectories(tree.root), ...tree.outsideOutputs()] : [root];
  }

  isScratch(path: string): boolean {
    const tree = this.trees.treeOf(path);
    if (!tree?.system) return false;
    const inTree = (isWithin(path, tree.root) ? path : realPath(path)).slice(tree.root.length + 1);
    if (tree.system.scratchArea?.test(inTree)) return true;
    return (tree.system.workArea?.test(inTree) ?? false) && tree.isReadable && !this.builtBy(path);
  }

  cycle(user: Target, provider: Target): string[] | null {
    if (!isBuildTarget(user) || !isBuildTarget(provider) || user.tree !== provider.tree || user.name === provider.name)
      return null;
    const known = memo(this.cycles, user, () => new Map<Target, string[] | null>());
    return memo(known, provider, () => this.treeAt(user)?.ask((graph) => graph.cycle(user, provider)) ?? null);
  }

  alreadyLinks(user: Target, library: string): boolean {
    const libraries = isBuildTarget(user) ? this.treeAt(user)?.ask(() => librariesIn(user.linkWords())) : null;
    return libraries?.some((entry) => namesLibrary(entry, library)) ?? false;
  }

  edit(user: Target, additions: Addition[]): Edit | null {
    if (!isBuildTarget(user) || additions.length === 0) return null;
    if (additions.some(({ target }) => target && this.isRefused(user, target))) return null;
    return this.treeAt(user)?.ask((graph) => graph.edit(user, additions)) ?? null;
  }

  staleObjects(objects: string[]): StaleObject[] {
    return objects.flatMap((object) => {
      const inputs = this.trees.treeOf(object)?.ask((graph) => graph.inputsOf(realPath(object)));
      const builtAt = inputs && this.timeOf(object);
      const input = builtAt ? inputs.find((candidate) => (this.timeOf(candidate) ?? 0) > builtAt) : undefined;
      return input === undefined ? [] : { object, input };
    });
  }

  objectsOf(path: string): string[] {
    const target = this.builtBy(path);
    return (target && this.treeAt(target)?.ask(() => target.objects())) ?? [];
  }

  packagesOf(paths: string[]): Map<string, string> {
    return this.debian.packagesOf(paths);
  }

  private builtBy(path: string): BuildTarget | null {
    const known = this.built.get(path);
    if (known) return known;
    const tree = this.trees.treeOf(path);
    return tree && memo(this.built, path, () => tree.ask((graph) => graph.targetOf(realPath(path))));
  }

  private treeAt(target: BuildTarget): Tree | null {
    return this.trees.at(target.tree);
  }

  /** No build system links a target to itself, to a program or to a plugin. */
  private isRefused(user: BuildTarget, provider: Target): boolean {
    if (!isBuildTarget(provider) || provider.tree !== user.tree) return false;
    return !isLibrary(provider) || provider.name === user.name || this.cycle(user, provider) !== null;
  }

  private timeOf(path: string): number | null {
    return memo(this.times, path, () => {
      const stats = statOrNull(path);
      return stats?.isFile() ? stats.mtimeMs : null;
    });
  }
}
