import { delimiter, dirname, join } from 'node:path';
import { perRun, type Run } from '../run';
import { uniqueBy } from '../support/collections';
import { isFile, namesIn, realPath } from '../support/paths';

/** What compiler drivers and GNU ld search on the common distributions, in their order. */
export const SYSTEM_DIRECTORIES = [
  '/usr/lib/x86_64-linux-gnu',
  '/lib/x86_64-linux-gnu',
  '/usr/lib64',
  '/lib64',
  '/usr/lib',
  '/lib',
  '/usr/local/lib/x86_64-linux-gnu',
  '/usr/local/lib64',
  '/usr/local/lib',
];

const GCC_HOMES = ['lib/gcc', 'lib64/gcc'];

/** The compiler's library directory, then the system's: those that exist, once each. */
export const libraryDirectories = perRun((run: Run): string[] => {
  const { root } = run.files;
  const all = [...gccDirectory(run), ...SYSTEM_DIRECTORIES.map((directory) => root.locate(directory))];
  const existing = all.filter((directory) => root.isDirectory(directory));
  return uniqueBy(existing, (directory) => root.realPath(directory));
});

/**
 * `PREFIX/lib/gcc/TRIPLE/VERSION`, which holds libgcc and the C++ runtime. It is found as clang finds it, by looking,
 * since asking gcc would cost a process.
 */
function gccDirectory({ files: { root } }: Run): string[] {
  const gcc = root.sysroot === null ? gccOnPath() : null;
  const prefixes = [...(gcc === null ? [] : [dirname(dirname(gcc))]), root.locate('/usr')];
  const major = gcc?.match(/-(\d+)$/)?.[1];
  const below = (directory: string): string[] => namesIn(root.follow(directory)).map((name) => join(directory, name));
  for (const home of prefixes.flatMap((prefix) => GCC_HOMES.map((name) => join(prefix, name)))) {
    const installed = below(home)
      .filter((triple) => /\/x86_64-[^/]*linux[^/]*$/.test(triple))
      .flatMap(below)
      .filter((directory) => isFile(root.follow(join(directory, 'libgcc.a'))))
      .sort((a, b) => majorOf(b) - majorOf(a));
    const chosen = installed.find((directory) => majorOf(directory) === Number(major)) ?? installed[0];
    if (chosen !== undefined) return [chosen];
  }
  return [];
}

function majorOf(directory: string): number {
  return parseInt(directory.slice(directory.lastIndexOf('/') + 1)) || 0;
}

function gccOnPath(): string | null {
  for (const directory of (process.env.PATH ?? '').split(delimiter)) {
    const path = join(directory, 'gcc');
    if (directory.startsWith('/') && isFile(path) && !realPath(path).endsWith('ccache')) return realPath(path);
  }
  return null;
}
