import { basename, dirname, join, relative } from 'node:path';
import type { Settings } from '../model/settings';
import { memo } from '../support/collections';
import { isWithin, namesIn, realPath } from '../support/paths';
import { findMarked, repositoryRoot } from './find-up';
import { withoutVersion } from './identity';

const BUILD_TREE_MARKS = ['CMakeCache.txt', 'meson-private'];

/**
 * Names files in a way that holds on every machine: relative to their build tree, whatever that is called and wherever
 * it lies, or else to the project. A file outside both keeps only its own name.
 */
export class PortableNames {
  private readonly projectRoots: string[];
  private readonly usedRoots = new Set<string>();
  private readonly directories = new Map<string, string>();
  private readonly listings = new Map<string, Set<string>>();

  constructor(baselineFile: string, { sysroot, configFile, cwd }: Settings) {
    const home = dirname(baselineFile);
    this.projectRoots = [sysroot, home, configFile && dirname(configFile), repositoryRoot(home), cwd]
      .filter((root) => root !== null)
      .map(realPath);
  }

  of(path: string): string {
    const directory = memo(this.directories, dirname(path), () => this.directoryName(dirname(path)));
    return join(directory, withoutVersion(basename(path)));
  }

  /** Whether some version of a file with this name is there, in the project or in a build tree seen so far. */
  exists(name: string): boolean {
    return [...this.usedRoots, ...this.projectRoots].some((root) => {
      const directory = join(root, dirname(name));
      return memo(this.listings, directory, () => new Set(namesIn(directory).map(withoutVersion))).has(basename(name));
    });
  }

  private directoryName(given: string): string {
    // The path as given comes second: `bazel-bin` is a symlink to a place that differs on each machine.
    const real = realPath(given);
    const buildTree = findMarked(real, BUILD_TREE_MARKS);
    for (const root of buildTree ? [buildTree] : this.projectRoots) {
      const directory = [real, given].find((candidate) => isWithin(candidate, root));
      if (directory === undefined) continue;
      this.usedRoots.add(root);
      return relative(root, directory);
    }
    this.usedRoots.add(real);
    return '';
  }
}
