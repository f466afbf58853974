/** Where the well-known hosts lie, seen from a file of their installation. */
import { basename, dirname } from 'node:path';
import { perRun, type Run } from '../../run';
import { memo } from '../../support/collections';
import { directoryOf, namesIn, readTextOrNull } from '../../support/paths';
import { firstLinked, type Host } from '../context';

type Finder = (run: Run, path: string) => Host | null;

/** The directories above a file, nearest first. */
export function ancestorsOf(path: string): string[] {
  const ancestors: string[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1))
    ancestors.push(path.slice(0, end));
  return [...ancestors, '/'];
}

/** The installations that a file may belong to: the parent of each `lib` above it, nearest first. */
export function prefixesOf(path: string): string[] {
  return ancestorsOf(path)
    .filter((directory) => /\/lib(?:64|exec)?$/.test(directory))
    .map(directoryOf);
}

function hostAt(run: Run, paths: string[], libraries: string[] = []): Host | null {
  const program = firstLinked(run, 'executable', paths);
  return (
    program && { program, libraries: libraries.flatMap((path) => firstLinked(run, 'shared-library', [path]) ?? []) }
  );
}

/** For a host in the `bin` beside the `lib` that holds its plugins, on a path that matches `place`. */
export function besideLibrary(place: RegExp, programs: string[]): Finder {
  return (run, path) => {
    const [prefix] = prefixesOf(path);
    if (prefix === undefined || !place.test(path.slice(prefix.length))) return null;
    return hostAt(
      run,
      programs.map((name) => `${prefix}/bin/${name}`),
    );
  };
}

const listings = perRun(() => new Map<string, string[]>());

export function listed(run: Run, directory: string): string[] {
  return memo(listings(run), directory, () => namesIn(run.files.root.follow(directory)));
}

/**
 * An interpreter imports only the modules that are tagged for its own version, so the tag or the directory chooses one.
 * A virtual environment's `bin` has a link to it, and its `pyvenv.cfg` says where it is in any case.
 */
export const findPython: Finder = (run, path) => {
  if (/\.(?:pypy|graalpy)[^/]*$/.test(path)) return null;
  const [, minor, flags = ''] =
    /\.cpython-3(\d+)([a-z]*)-[^/]*$/.exec(path) ?? /\/python3\.(\d+)(t?)\//.exec(path) ?? [];
  const names = minor === undefined ? ['python3'] : [`python3.${minor}${flags}`];
  for (const prefix of prefixesOf(path)) {
    const isItsOwn = /^\/?lib(?:64)?\/python3/.test(path.slice(prefix.length));
    if (!isItsOwn && !listed(run, prefix).includes('conda-meta')) continue;
    const home = /^home *= *(.+?)\r?$/m.exec(readTextOrNull(run.files.root.follow(`${prefix}/pyvenv.cfg`)) ?? '')?.[1];
    const directories = [`${prefix}/bin`, ...(home === undefined ? [] : [run.files.root.locate(home)])];
    const host = hostAt(
      run,
      directories.flatMap((directory) => names.map((name) => `${directory}/${name}`)),
    );
    if (host) return host;
  }
  return null;
};

/**
 * Several versions may share a `bin`, each with its number in its name. A precompiled gem holds builds for other
 * versions too, in directories such as `3.2`, and this interpreter loads none of those.
 */
export const findRuby: Finder = (run, path) => {
  const prefix = prefixesOf(path).find((it) => /^\/?lib(?:64)?\/(?:[^/]+\/)?ruby/.test(path.slice(it.length)));
  if (prefix === undefined) return null;
  const [own = '', ...others] = path.slice(prefix.length).match(/(?<=\/)\d\.\d+(?=(?:\.0)?\/)/g) ?? [];
  return others.every((it) => it === own) ? hostAt(run, [`${prefix}/bin/ruby${own}`, `${prefix}/bin/ruby`]) : null;
};

/** `java` opens `libjvm.so`, which opens `libjava.so` before anything else. `libawt.so` opens its toolkit for all. */
export const findJvm: Finder = (run, path) => {
  const [home] = prefixesOf(path);
  const lib = [`${home}/lib`, `${home}/lib/amd64`].find((it) => home && listed(run, it).includes('libjava.so'));
  if (lib === undefined) return null;
  const jvm = ['server', 'client', 'zero', 'default'].map((variant) => `${lib}/${variant}/libjvm.so`);
  const library = firstLinked(run, 'shared-library', jvm);
  const usesAwt = firstLinked(run, 'shared-library', [path])?.file.needed.includes('libawt.so');
  const others = ['libjava.so', ...(usesAwt ? ['libawt.so', 'libawt_headless.so'] : [])].map(
    (name) => `${lib}/${name}`,
  );
  return library && hostAt(run, [`${home}/bin/java`], [library.path, ...others]);
};

/** R's launcher is a script, which puts `lib` on the library path. */
export const findR: Finder = (run, path) => {
  const home = ancestorsOf(path).find((directory) => basename(directory) === 'R');
  return home === undefined ? null : hostAt(run, [`${home}/bin/exec/R`], [`${home}/lib/libR.so`]);
};

/** An upgraded release keeps its earlier runtimes and their modules, so only a sole one is surely the host. */
export const findErlang: Finder = (run, path) => {
  const home = /^(.*)\/lib\/[^/]+\/priv\//.exec(path)?.[1];
  const runtimes = home === undefined ? [] : listed(run, home).filter((name) => name.startsWith('erts-'));
  return runtimes.length === 1 ? hostAt(run, [`${home}/${runtimes[0]}/bin/beam.smp`]) : null;
};

/** The compilers proper lie beside `plugin`, or at the same place below `libexec`. The one for C++ exports the most. */
export const findGcc: Finder = (run, path) => {
  const beside = dirname(dirname(path));
  const directories = [beside, beside.replace(/\/lib(?:64)?\/gcc\//, '/libexec/gcc/')];
  const compilers = /cc1plugin/.test(basename(path)) ? ['cc1'] : ['cc1plus', 'cc1', 'lto1'];
  return hostAt(
    run,
    compilers.flatMap((name) => directories.map((directory) => `${directory}/${name}`)),
  );
};
