import { basename, dirname, join } from 'node:path';
import { memo, once } from '../../support/collections';
import { namesIn, readTextOrNull, realPath } from '../../support/paths';
import type { Attempt } from '../build-system';
import { Listfiles } from '../cmake/language/interpreter';
import { libraryStem } from '../link-line';
import type { Target } from '../types';
import { PackageReading, exportFilesOf, locationsOf } from './cmake-package';
import { componentFiles } from './components';
import { configFilesIn, isSystemPrefix, prefixOf, type ConfigFile } from './layout';
import { modulesByLibrary } from './pkg-config';

/** A library's or object's name at the end of a path in CMake code. */
const MENTION = /\/([^/"\s;]+\.(?:a|o|so(?:\.[\w.-]+)?))[";\s)]/g;

/** Names the libraries that installed packages import. It only reads their files, and runs none. */
export class InstalledTargets {
  private readonly byDirectory = new Map<string, Prefix>();
  private readonly prefixes = new Map<string, Prefix>();

  constructor(private readonly attempt: Attempt) {}

  targetOf(path: string): Target | null {
    const directory = dirname(path);
    const prefix = memo(this.byDirectory, directory, () => {
      const root = prefixOf(realPath(directory));
      return memo(this.prefixes, root, () => new Prefix(root, this.attempt));
    });
    return prefix.importedAs(path) ?? prefix.moduleOf(path);
  }
}

class Prefix {
  private readonly targetsByConfig = new Map<ConfigFile, Map<string, Target> | null>();

  constructor(
    private readonly root: string,
    private readonly attempt: Attempt,
  ) {}

  importedAs(path: string): Target | null {
    for (const config of this.mentions().get(libraryStem(path)) ?? []) {
      const targets = memo(this.targetsByConfig, config, () => this.attempt(() => importedTargets(config)));
      const target = targets?.get(realPath(path));
      if (target) return target;
    }
    return null;
  }

  /** A system library is better known by its `-l` flag and its Debian package. */
  moduleOf(path: string): Target | null {
    const name = isSystemPrefix(this.root) ? undefined : this.modules().get(libraryStem(path));
    return name === undefined ? null : { name, tree: null, configuration: null, pkgConfig: true };
  }

  private readonly modules = once(() => modulesByLibrary(this.root));

  /** The packages whose text mentions each library. Only those are worth following. */
  private readonly mentions = once(() => {
    const configs = new Map<string, Set<ConfigFile>>();
    for (const config of configFilesIn(this.root)) {
      const directory = dirname(config.path);
      for (const name of namesIn(directory).filter((entry) => entry.endsWith('.cmake'))) {
        const text = readTextOrNull(join(directory, name)) ?? '';
        for (const [, file = ''] of text.includes('IMPORTED_') ? text.matchAll(MENTION) : []) {
          memo(configs, libraryStem(basename(file)), () => new Set()).add(config);
        }
      }
    }
    return configs;
  });
}

/** By real path. */
function importedTargets({ name, path }: ConfigFile): Map<string, Target> {
  const config = { name, path: realPath(path) };
  const files = new Listfiles();
  const targets = new Map<string, Target>();
  const add = (reading: PackageReading, components: string[] | null): void => {
    const imported = { package: name, configFile: config.path, components };
    for (const target of reading.targets.values()) {
      for (const location of locationsOf(target)) {
        memo(targets, realPath(location), () => ({ name: target.name, tree: null, configuration: null, imported }));
      }
    }
  };

  const whole = new PackageReading(config, [], files).read();
  add(whole, []);
  const others = exportFilesOf(config).filter((file) => !whole.includedFiles.has(file));
  const components = others.length > 0 ? [...componentFiles(config, files)] : [];
  for (const file of others) {
    const component = components.find(([, exportFile]) => exportFile === file)?.[0];
    add(new PackageReading(config, [], files).read(file), component === undefined ? null : [component]);
  }
  return targets;
}
