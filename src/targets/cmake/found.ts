// What a configured project has found. For a Config package the cache holds `<Package>_DIR`, and its files declare
// the imported targets. A find module leaves each library's path in the cache, and gives it to an imported target.

import { basename, dirname } from 'node:path';
import { once, unique } from '../../support/collections';
import { isDirectory, isFile, readTextOrNull, realPath } from '../../support/paths';
import type { Attempt, FoundPackages } from '../build-system';
import { PackageReading, type ImportedTarget } from '../installed/cmake-package';
import { ConfiguredTargets } from '../installed/configured-targets';
import { configFilesOf, type ConfigFile } from '../installed/layout';
import { emptyInterface, type LinkInterface } from '../link-interface';
import { LIBRARY_NAME } from '../link-line';
import type { Target } from '../types';

/** A cache entry, and the imported target that a module makes of it. */
interface Import {
  name: string;
  path: string;
  module: string;
}

const LOCATION =
  /set_(?:target_properties\(\s*|property\(\s*TARGET\s+)([\w.+-]+::[\w.+-]+)\s[^)]*?IMPORTED_LOCATION\w*\s+"?\$\{(\w+)\}/g;

/** The modules that compute their targets' names, and how those follow from the cache entries'. */
const COMPUTED_NAMES: [module: string, entry: RegExp, name: string][] = [
  ['CUDAToolkit', /^CUDA_(\w+)_LIBRARY$/, 'CUDA::$1'],
  ['PkgConfig', /^pkgcfg_lib_(\w+?)_[^_]+$/, 'PkgConfig::$1'],
];

/** Imported targets that bring nothing beyond the C library. */
const WITHOUT_LIBRARIES = ['Threads::Threads', 'CUDA::toolkit'];

export class FoundByCMake implements FoundPackages {
  constructor(
    private readonly cache: Map<string, string>,
    private readonly listfiles: () => string[],
    private readonly attempt: Attempt,
  ) {}

  directories(): string[] {
    const ofPackages = this.configFiles().flatMap(({ path }) => libraryDirectoriesOf(dirname(path)));
    return unique([...ofPackages, ...[...this.libraries().values()].map((path) => dirname(path))]);
  }

  targetOf(path: string): Target | null {
    const found = this.importsByFile().get(realPath(path));
    return found ? { name: found.name, tree: null, configuration: null, findModule: found.module } : null;
  }

  has(name: string): boolean {
    return this.configured().filesOf(name) !== null;
  }

  /** Packages are read only once one of them could be a target. */
  interfaceOf(items: string[]): LinkInterface {
    if (items.length === 0) return emptyInterface();
    const mayBeTargets = items.some((item) => !/^[-/]/.test(item));
    const targets = mayBeTargets ? this.configured() : new ConfiguredTargets(new Map(), '');
    return targets.interfaceOf([importedTarget('', 'INTERFACE_LINK_LIBRARIES', items)]);
  }

  private readonly configFiles = once((): ConfigFile[] =>
    [...this.cache].flatMap(([entry, directory]) => {
      const isPackage = entry.endsWith('_DIR') && !/_(?:SOURCE|BINARY|INCLUDE)_DIR$/.test(entry);
      const files = isPackage && directory.startsWith('/') && isDirectory(directory) ? configFilesOf(directory) : [];
      return files.filter(({ name }) => `${name}_DIR`.toLowerCase() === entry.toLowerCase());
    }),
  );

  private readonly libraries = once(
    () => new Map([...this.cache].filter(([, path]) => path[0] === '/' && LIBRARY_NAME.test(path) && isFile(path))),
  );

  private readonly imports = once((): Import[] =>
    this.listfiles().flatMap((file) => {
      const module = /^Find(.+)\.cmake$/.exec(basename(file))?.[1];
      if (module === undefined) return [];
      const named = [...(readTextOrNull(file) ?? '').matchAll(LOCATION)].map(([, name = '', entry = '']) => ({
        name,
        path: this.libraries().get(entry) ?? this.libraries().get(`${entry}_RELEASE`),
      }));
      const computed = COMPUTED_NAMES.filter(([it]) => it === module).flatMap(([, pattern, name]) =>
        [...this.libraries()].flatMap(([entry, path]) =>
          pattern.test(entry) ? { name: entry.replace(pattern, name), path } : [],
        ),
      );
      return [...named, ...computed].flatMap(({ name, path }) => (path === undefined ? [] : { name, path, module }));
    }),
  );

  /** A pkg-config target stands for several libraries, and has its own way into an edit. */
  private readonly importsByFile = once(() => {
    const single = this.imports().filter(({ module }) => module !== 'PkgConfig');
    return new Map(single.toReversed().map((found) => [realPath(found.path), found]));
  });

  private readonly configured = once(() => {
    const targets = new Map(WITHOUT_LIBRARIES.map((name) => [name, importedTarget(name, 'IMPORTED_LOCATION', [])]));
    for (const name of unique(this.imports().map((found) => found.name))) {
      const paths = this.imports().flatMap((found) => (found.name === name ? found.path : []));
      targets.set(name, importedTarget(name, 'INTERFACE_LINK_LIBRARIES', unique(paths)));
    }
    for (const config of this.configFiles())
      for (const [name, target] of this.attempt(() => this.read(config)) ?? []) targets.set(name, target);
    return new ConfiguredTargets(targets, (this.cache.get('CMAKE_BUILD_TYPE') ?? '').toUpperCase());
  });

  /** CMake's own list of the files that it read tells which components the project asked for. */
  private read(config: ConfigFile): Map<string, ImportedTarget> {
    const reading = new PackageReading(config, []).read();
    const beside = this.listfiles().filter((file) => dirname(file) === dirname(config.path));
    for (const file of beside.toSorted((a, b) => a.length - b.length))
      if (!reading.includedFiles.has(file) && /^# Create imported target /m.test(readTextOrNull(file) ?? ''))
        reading.read(file);
    return reading.targets;
  }
}

/** Where the libraries of the package in this directory are likely to lie. */
function libraryDirectoriesOf(packageDirectory: string): string[] {
  const [, prefix, own = ''] = /^(.*)\/(lib(?:64)?(?:\/[^/]+-linux-gnu)?|share)\//.exec(packageDirectory) ?? [];
  const names = own.startsWith('lib') ? [own] : ['lib', 'lib64'];
  return names.map((name) => `${prefix ?? packageDirectory.replace(/\/cmake$/i, '')}/${name}`).filter(isDirectory);
}

function importedTarget(name: string, property: string, values: string[]): ImportedTarget {
  return { name, type: 'INTERFACE', properties: new Map([[property, values.join(';')]]), declaration: null };
}
