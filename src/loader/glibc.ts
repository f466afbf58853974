import { basename, resolve } from 'node:path';
import { LinkcheckError } from '../model/errors';
import { readLoaderCache } from '../native/system';
import type { LinkedFile, Located } from '../native/types';
import { perRun, type Run } from '../run';
import { groupBy, memo } from '../support/collections';
import { isWithin } from '../support/paths';
import { libraryPath, locate, locateGiven, prepend } from './directories';
import { compareReleases } from './release';
import { readGlibcBuild, type GlibcBuild } from './glibc-build';
import {
  newSearchPath,
  type Candidates,
  type Found,
  type LoaderRules,
  type SearchList,
  type SearchPath,
} from './types';

const TOKEN = /\$(?:\{(ORIGIN|LIB|PLATFORM)\}|(ORIGIN|LIB|PLATFORM)(?!\w))/g;
const CACHED_LEVEL = /\/(glibc-hwcaps\/[^/]+)\/[^/]+$/;

/** glibc's search: DT_RPATH, LD_LIBRARY_PATH, DT_RUNPATH, `ld.so.cache`, the default directories. */
export class Glibc implements LoaderRules {
  readonly libc = 'glibc';
  readonly matchesSonames = true;
  readonly vetsCandidates = true;

  private readonly libraryPath: SearchList;
  private readonly libraryPathHasTokens: boolean;
  private readonly plainSearchPaths = new Map<string, SearchPath>();
  private readonly ownSearchPaths = new Map<string, SearchPath>();
  private readonly variants = new Map<string, string[]>();
  private knownBuild?: GlibcBuild;

  constructor(
    private readonly run: Run,
    readonly interpreter: Found | null,
    readonly isSecure: boolean,
  ) {
    this.libraryPath = libraryPath(run, isSecure, (variable) => variable.split(/[:;]/));
    this.libraryPathHasTokens = this.libraryPath.directories.some((directory) => directory.includes('$'));
  }

  namesInterpreter(name: string): boolean {
    return name === this.interpreter?.file.soname;
  }

  searchPathOf(located: Located<LinkedFile>, origin: string, parent: SearchPath | null): SearchPath {
    const { rpath, runpath, noDefaultDirectories } = located.file;
    const plain = parent?.plain ?? parent ?? this.plainSearchPath(origin);
    const above = parent?.inherited ?? [];
    if (rpath === null && runpath === null && !noDefaultDirectories && above.length === 0) return plain;
    const make = (): SearchPath => this.ownSearchPath(located, origin, plain, above);
    // What was found through a search path lives as long as that does, so only those that can recur are kept.
    if (above.length > 0 || this.libraryPathHasTokens || (!parent && runpath === null)) return make();
    return memo(this.ownSearchPaths, `${located.path}\0${origin}`, make);
  }

  private ownSearchPath(
    located: Located<LinkedFile>,
    origin: string,
    plain: SearchPath,
    above: SearchList[],
  ): SearchPath {
    const { rpath, runpath, noDefaultDirectories } = located.file;
    const own = (tag: string, value: string): SearchList => ({
      rule: `${tag} of ${basename(located.path)}`,
      directories: (value === '' ? [] : value.split(':'))
        .filter((directory) => !this.isSecure || this.isTrusted(directory, origin, located.file.kind === 'executable'))
        .map((directory) => this.pathOf(directory, origin)),
    });
    if (runpath !== null)
      return newSearchPath([...plain.lists, own('RUNPATH', runpath)], above, plain, noDefaultDirectories);
    const inherited = rpath === null ? above : prepend(own('RPATH', rpath), above);
    return newSearchPath([...inherited, ...plain.lists], inherited, plain, noDefaultDirectories);
  }

  isAtLeast(release: number[]): boolean {
    return compareReleases(this.build().release, release) >= 0;
  }

  pathOfName(name: string, origin: string): string | null {
    return this.isSecure && name.search(TOKEN) >= 0 ? null : this.pathOf(name, origin);
  }

  /** Under secure execution `$ORIGIN` must begin the path, and for the program itself lead into a default directory. */
  private isTrusted(directory: string, origin: string, isProgram: boolean): boolean {
    if (!/\$\{?ORIGIN/.test(directory)) return true;
    if (!/^\$(?:ORIGIN|\{ORIGIN\})(?:$|\/(?!.*\$\{?ORIGIN))/.test(directory)) return false;
    const path = resolve(this.expand(directory, origin));
    const isBelow = (trusted: string): boolean => isWithin(path, this.run.files.root.locate(trusted));
    return !isProgram || this.build().defaultDirectories.some(isBelow);
  }

  private pathOf(name: string, origin: string): string {
    return locate(this.run, name, (path) => this.expand(path, origin));
  }

  *candidates(name: string, { lists, noDefaultDirectories }: SearchPath): Iterable<Candidates> {
    const within = ({ rule, directories }: SearchList): Candidates => ({
      rule,
      paths: directories.flatMap((directory) => this.variantsOf(directory)).map((it) => `${it}/${name}`),
    });
    const { root } = this.run.files;
    for (const list of lists) yield within(list);
    const cached = this.cached(name);
    const isHidden = (path: string): boolean =>
      noDefaultDirectories && this.build().defaultDirectories.some((directory) => isWithin(path, directory));
    yield { rule: 'ld.so.cache', paths: cached === null || isHidden(cached) ? [] : [root.locate(cached)] };
    if (noDefaultDirectories) return;
    const directories = this.build().defaultDirectories.map((directory) => root.locate(directory));
    yield within({ rule: 'default directories', directories });
  }

  private build(): GlibcBuild {
    return (this.knownBuild ??= readGlibcBuild(this.run, this.interpreter?.path ?? null));
  }

  private expand(path: string, origin: string): string {
    return path.replace(TOKEN, (_, braced?: string, bare?: string) => {
      const token = braced ?? bare;
      return token === 'ORIGIN' ? origin : this.build()[token === 'LIB' ? 'lib' : 'platform'];
    });
  }

  private plainSearchPath(mainOrigin: string): SearchPath {
    return memo(this.plainSearchPaths, this.libraryPathHasTokens ? mainOrigin : '', () => {
      const { rule, directories: given } = this.libraryPath;
      const directories = given.map((it) => locateGiven(this.run, it, (path) => this.expand(path, mainOrigin)));
      return newSearchPath(given.length > 0 ? [{ rule, directories }] : []);
    });
  }

  /** A directory's hardware subdirectories that exist, then itself. */
  private variantsOf(directory: string): string[] {
    return memo(this.variants, directory, () => {
      const base = directory === '/' ? '' : directory;
      const exists = (subdirectory: string): boolean => this.run.files.root.isDirectory(`${base}/${subdirectory}`);
      const hasAny = ['glibc-hwcaps', 'tls', 'haswell', 'avx512_1', 'x86_64'].some(exists);
      return [...(hasAny ? this.build().subdirectories.filter(exists) : []).map((it) => `${base}/${it}`), base];
    });
  }

  /** The one entry that the loader takes: the best that this processor allows. */
  private cached(name: string): string | null {
    const paths = (loaderCache(this.run).get(name) ?? []).map((entry) => entry[1]);
    if (!paths.some((path) => path.includes('/glibc-hwcaps/'))) return paths[0] ?? null;
    const levels = paths.map((path) => CACHED_LEVEL.exec(path)?.[1]);
    const best = this.build().subdirectories.find((it) => levels.includes(it));
    return paths[levels.indexOf(best)] ?? null;
  }
}

/** The entries of `ld.so.cache`, by name. */
const loaderCache = perRun((run): Map<string, [name: string, path: string][]> => {
  const { root } = run.files;
  const path = root.locate('/etc/ld.so.cache');
  try {
    return groupBy(readLoaderCache(run.session, root.follow(path)), (entry) => entry[0]);
  } catch (error) {
    if (!(error instanceof LinkcheckError)) throw error;
    if (error.code !== 'not-found') run.warn({ path, message: `${error.message}; the loader ignores it too` });
    return new Map();
  }
});
