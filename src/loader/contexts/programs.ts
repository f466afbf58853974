/** Where to look for whatever loads the files of a directory, when nothing else is known of them. */
import { basename, dirname } from 'node:path';
import { isRefusal, type FileId, type LinkedFile, type Located } from '../../native/types';
import type { Run } from '../../run';
import { unique } from '../../support/collections';
import { ancestorsOf, listed, prefixesOf } from '../hosts/installations';

export interface Program {
  id: FileId;
  path: string;
}

/** The programs among some files, nearest to `path` first. */
export function programsAmong(files: Located<LinkedFile>[], path: string): Program[] {
  const above = ancestorsOf(path);
  const distanceOf = (other: string): number => above.filter((directory) => !other.startsWith(`${directory}/`)).length;
  return files
    .filter(({ file }) => file.kind === 'executable')
    .map((program) => ({ id: program.file.id, path: program.path, distance: distanceOf(program.path) }))
    .sort((a, b) => a.distance - b.distance);
}

/** The directories between a file and its installation's `lib`, nearest first. */
export function privateDirectoriesOf(path: string): string[] {
  const [prefix] = prefixesOf(path);
  const depth = prefix === undefined ? 0 : dirname(path).slice(prefix.length).split('/').slice(2).length;
  return ancestorsOf(path)
    .slice(0, depth)
    .filter((directory) => !isMultiarch(directory));
}

/** The files of the installation that lie above `path` or are named like its directory, as `sbin/tc` is for `lib/tc`. */
export function namesakePrograms(run: Run, path: string): Promise<Program[]> {
  const [prefix] = prefixesOf(path);
  if (prefix === undefined) return Promise.resolve([]);
  const directories = privateDirectoriesOf(path);
  const words = unique(directories.map((it) => basename(it).replace(/[-_.\d].*/, '')).reverse()).filter(Boolean);
  const own = [
    ...directories,
    ...['lib', 'libexec'].flatMap((name) => words.map((word) => `${prefix}/${name}/${word}`)),
  ];
  const namesakes = words.flatMap((word) => filesIn(run, programDirectories(prefix), (name) => name.startsWith(word)));
  return open(run, [...unique(namesakes), ...filesIn(run, own, mayBeProgram)]);
}

/** The libraries that the directories above a module are named after: `libnl-cli-3.so.200` for `lib/libnl/cli`. */
export function namesakeLibraries(run: Run, path: string): Promise<Program[]> {
  const top = privateDirectoriesOf(path).at(-1);
  if (top === undefined) return Promise.resolve([]);
  const isNamesake = (name: string): boolean => /^lib.*\.so/.test(name) && stemOf(name) === stemOf(basename(top));
  return open(run, filesIn(run, [dirname(top)], isNamesake));
}

function stemOf(name: string): string {
  return name.replace(/^lib|[-_.\d].*/g, '');
}

function isMultiarch(directory: string): boolean {
  return /-linux-\w+$/.test(directory);
}

export function installedPrograms(run: Run, path: string): Promise<Program[]> {
  return open(run, filesIn(run, prefixesOf(path).slice(0, 1).flatMap(programDirectories), mayBeProgram));
}

function programDirectories(prefix: string): string[] {
  return ['bin', 'sbin', 'libexec'].map((name) => `${prefix}/${name}`);
}

function mayBeProgram(name: string): boolean {
  return !/\.\D/.test(name) || /\.(?:bin|real)$/.test(name);
}

function filesIn(run: Run, directories: string[], accepts: (name: string) => boolean): string[] {
  return directories.flatMap((directory) =>
    listed(run, directory)
      .filter(accepts)
      .map((name) => `${directory}/${name}`),
  );
}

async function open(run: Run, paths: string[]): Promise<Program[]> {
  const handles = await run.files.handles(paths);
  return paths.flatMap((path, index) => {
    const id = handles[index];
    return id === undefined || isRefusal(id) ? [] : [{ id, path }];
  });
}
