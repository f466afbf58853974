import type { SearchStep } from '../model/report';
import type { LinkedFile, Located } from '../native/types';
import type { Soname } from './sonames';

/** Directories to search, and the rule that leads there. */
export interface SearchList {
  rule: string;
  directories: string[];
}

/** What one file's search depends on. Files that search alike share one, and with it what was found. */
export interface SearchPath {
  /** The lists before the system's own. */
  lists: SearchList[];
  /** What the file passes on to the libraries that it loads. */
  inherited: SearchList[];
  noDefaultDirectories: boolean;
  /** That of a file in the same process with no path of its own and none to inherit, unless this is it. */
  plain: SearchPath | null;
  /** What the search for each name came to, whichever process asked. */
  outcomes: Map<string, Library | NotFound>;
}

export function newSearchPath(
  lists: SearchList[],
  inherited: SearchList[] = [],
  plain: SearchPath | null = null,
  noDefaultDirectories = false,
): SearchPath {
  return { lists, inherited, noDefaultDirectories, plain, outcomes: new Map() };
}

/** Files to try in turn. A link loop abandons the rest of them. */
export interface Candidates {
  rule: string;
  paths: string[];
}

export interface Found extends Located<LinkedFile> {
  rule: string;
}

export interface NotFound {
  trail: SearchStep[];
  /** The file at which the search ended, because it cannot be loaded. */
  obstacle: SearchStep | null;
}

/** A file as a requester would load it. Processes share it wherever their requesters search alike. */
export interface Library extends Found {
  /** The name by which it is asked for. */
  name: string;
  /** What `$ORIGIN` stands for. */
  origin: string;
  searchPath: SearchPath;
  /** From its soname, or without one from `name`. */
  soname: Soname | null;
  /** Whether `name` is its soname, which the loader knows it by anyway. */
  goesBySoname: boolean;
  /** The last walk that came upon it. */
  walk: number;
}

/** One file's request for a library. */
export interface Need {
  name: string;
  requester: Library;
  /** A filtee enters the scope before its requester. */
  isFilter: boolean;
  outcome: Library | NotFound;
}

export interface MissingNeed extends Need {
  outcome: NotFound;
}

export function isFound<T extends Found>(outcome: T | NotFound): outcome is T {
  return 'file' in outcome;
}

/** The rules of one C library's loader. */
export interface LoaderRules {
  libc: 'glibc' | 'musl';
  /** The loader itself, which is in every process. */
  interpreter: Found | null;
  namesInterpreter(name: string): boolean;
  /** Whether a loaded file also answers to its soname. */
  matchesSonames: boolean;
  /** Whether the program is setuid or setgid, so that the loader distrusts its surroundings. */
  isSecure: boolean;
  /** Whether the loader is of this release, such as `[2, 41]`, or a later one. */
  isAtLeast(release: number[]): boolean;
  /** Whether a file for another machine is passed over, and an executable refused. */
  vetsCandidates: boolean;
  /** `parent` is the requester's, and null for a process's first file. */
  searchPathOf(file: Located<LinkedFile>, origin: string, parent: SearchPath | null): SearchPath;
  /** The path that a name with a slash leads to; null where the loader refuses the name. */
  pathOfName(name: string, origin: string): string | null;
  candidates(name: string, searchPath: SearchPath): Iterable<Candidates>;
}
