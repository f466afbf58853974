import { dirname } from 'node:path';
import { memo, once } from '../../support/collections';
import { directoryOf, readTextOrNull, realPath } from '../../support/paths';
import type { Attempt } from '../build-system';
import { hasLibraryName, libraryStem } from '../link-line';
import type { CMakeImport, Target } from '../types';
import { PackageReading, locationsOf } from './cmake-package';
import { componentFiles } from './components';
import { ExportIndex, type Export } from './export-index';
import {
  configFilesOf,
  isSystemPrefix,
  prefixOf,
  topDirectoryOf,
  unusualPackageDirectories,
  usualPackageDirectories,
} from './layout';
import { modulesByLibrary } from './pkg-config';

/** Names the libraries that installed packages import. It only reads their files, and runs none. */
export class InstalledTargets {
  private readonly targets = new Map<string, Target | null>();
  private readonly byDirectory = new Map<string, Prefix>();
  private readonly roots = new Map<string, string>();
  private readonly prefixes = new Map<string, Prefix>();

  constructor(private readonly attempt: Attempt) {}

  targetOf(path: string): Target | null {
    return memo(this.targets, path, () => {
      const directory = directoryOf(path);
      return (this.byDirectory.get(directory) ?? this.prefixAt(directory)).targetOf(path);
    });
  }

  private prefixAt(directory: string): Prefix {
    const top = topDirectoryOf(directory);
    const root = memo(this.roots, top, () => prefixOf(realPath(top)));
    const prefix = memo(this.prefixes, root, () => new Prefix(root, this.attempt));
    this.byDirectory.set(directory, prefix);
    return prefix;
  }
}

/** Each source of names costs more than the one before, and is read only once that has failed. */
class Prefix {
  private readonly imports = new Map<string, CMakeImport | null>();
  private readonly usualDirectories = once(() => usualPackageDirectories(this.root));
  private readonly unusualDirectories = once(() => unusualPackageDirectories(this.root));
  private readonly usualExports = once(() => new ExportIndex(this.usualDirectories()));
  private readonly unusualExports = once(() => new ExportIndex(this.unusualDirectories()));
  private readonly modules = once(() => modulesByLibrary(this.root));

  constructor(
    private readonly root: string,
    private readonly attempt: Attempt,
  ) {}

  targetOf(path: string): Target | null {
    const usual = this.usualExports().exportOf(path);
    if (usual) return this.exported(usual);
    // A system has too much to list, and its libraries are better known by `-l` flag and Debian package.
    if (isSystemPrefix(this.root)) return null;
    const unusual = this.unusualExports().exportOf(path);
    if (unusual) return this.exported(unusual);
    const handWritten = this.handWritten().size > 0 && this.handWritten().get(realPath(path));
    if (handWritten) return handWritten;
    const module = hasLibraryName(path) ? this.modules().get(libraryStem(path)) : undefined;
    return module === undefined ? null : { name: module, tree: null, configuration: null, pkgConfig: true };
  }

  private exported(entry: Export): Target {
    const imported = (): CMakeImport | null =>
      memo(this.imports, entry.file, () => this.attempt(() => importOf(entry.file)));
    return { name: entry.target, tree: null, configuration: null, imported };
  }

  /** The targets that Config files declare themselves, by real path. */
  private readonly handWritten = once(() => {
    const directories = [...this.usualDirectories(), ...this.unusualDirectories()];
    const targets = new Map<string, Target>();
    for (const config of directories.flatMap((directory) => configFilesOf(directory))) {
      if (!readTextOrNull(config.path)?.includes('IMPORTED_LOCATION')) continue;
      const imported = (): CMakeImport => ({ package: config.name, configFile: config.path, components: [] });
      for (const target of this.attempt(() => new PackageReading(config, []).read().targets.values()) ?? []) {
        const named = { name: target.name, tree: null, configuration: null, imported };
        for (const location of locationsOf(target)) memo(targets, realPath(location), () => named);
      }
    }
    return targets;
  });
}

/** The `find_package` call that reads an export file. */
function importOf(file: string): CMakeImport | null {
  for (const config of configFilesOf(dirname(file))) {
    const found = { package: config.name, configFile: config.path };
    if (new PackageReading(config, []).read().includedFiles.has(file)) return { ...found, components: [] };
    const component = [...componentFiles(config)].find(([, exportFile]) => exportFile === file)?.[0];
    if (component !== undefined) return { ...found, components: [component] };
  }
  return null;
}
