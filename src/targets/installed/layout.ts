// Where packages lie in an installation prefix.

import { join } from 'node:path';
import { uniqueBy } from '../../support/collections';
import { isDirectory, namesIn, realPath } from '../../support/paths';

export const MULTIARCH = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-linux-gnu`;
const LIBRARY_DIRECTORIES = [`lib/${MULTIARCH}`, 'lib64', 'lib'];
const DATA_DIRECTORIES = [...LIBRARY_DIRECTORIES, 'share'];
const CONFIG_FILE = /^(.+)(?:Config|-config)\.cmake$/;

export interface ConfigFile {
  /** What `find_package` is asked for. */
  name: string;
  path: string;
}

export function isSystemPrefix(prefix: string): boolean {
  return prefix === '/usr' || prefix === '/';
}

/** The prefix that a directory of libraries or programs belongs to. */
export function prefixOf(directory: string): string {
  const match = /^(.*)\/(?:lib|lib32|lib64|libexec|bin)(?:\/|$)/.exec(directory);
  return match ? match[1] || '/' : directory;
}

/** The Config files of a prefix, in the order in which `find_package` tries their directories. */
export function configFilesIn(prefix: string): ConfigFile[] {
  const withCMake = (directory: string): string[] => [directory, join(directory, 'cmake'), join(directory, 'CMake')];
  const conventional = (base: string): string[] => subdirectories(base, 'cmake');
  const bases = DATA_DIRECTORIES.map((name) => join(prefix, name)).filter(isDirectory);
  // Listing all that a system keeps in `lib` and `share` is slow, and its packages keep to the convention.
  const directories = isSystemPrefix(prefix)
    ? bases.flatMap(conventional)
    : [
        ...withCMake(prefix),
        ...subdirectories(prefix).flatMap(withCMake),
        ...bases.flatMap(conventional),
        ...bases.flatMap((base) => subdirectories(base).flatMap(withCMake)),
      ];
  const files = directories.filter(isDirectory).flatMap(configFilesOf);
  return uniqueBy(files, ({ path }) => realPath(path));
}

function subdirectories(...parts: string[]): string[] {
  const directory = join(...parts);
  const names = isDirectory(directory) ? namesIn(directory) : [];
  return names
    .filter((name) => !/\.(?:a|o|so[.\d]*)$/.test(name))
    .map((name) => join(directory, name))
    .filter(isDirectory);
}

function configFilesOf(directory: string): ConfigFile[] {
  return namesIn(directory).flatMap((file) => {
    const name = CONFIG_FILE.exec(file)?.[1];
    return name === undefined ? [] : { name, path: join(directory, file) };
  });
}

export function pkgConfigDirectories(prefix: string): string[] {
  return DATA_DIRECTORIES.map((name) => join(prefix, name, 'pkgconfig')).filter(isDirectory);
}
