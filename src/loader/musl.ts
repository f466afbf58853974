import { basename, dirname } from 'node:path';
import type { LinkedFile, Located } from '../native/types';
import type { Run } from '../run';
import { once } from '../support/collections';
import { readTextOrNull } from '../support/paths';
import { libraryPath, locate, locateGiven, prepend } from './directories';
import { compareReleases, releaseIn, stringsOf } from './release';
import {
  newSearchPath,
  type Candidates,
  type Found,
  type LoaderRules,
  type SearchList,
  type SearchPath,
} from './types';

const BUILT_IN = /^lib(?:c|m|dl|rt|pthread|util|xnet)\./;
const ORIGIN = /\$(?:\{ORIGIN\}|ORIGIN)/g;

function split(list: string): string[] {
  return list.split(/[:\n]/).filter((directory) => directory !== '');
}

/** A library has no interpreter to tell, but only musl's C library goes by these names. */
export function isBuiltForMusl(file: LinkedFile): boolean {
  if (file.interpreter !== null) return basename(file.interpreter).startsWith('ld-musl-');
  return file.needed.some((name) => name === 'libc.so' || name.startsWith('libc.musl-'));
}

/** musl's search: LD_LIBRARY_PATH, either path tag of the file and of all that led to it, then the system's list. */
export class Musl implements LoaderRules {
  readonly libc = 'musl';
  readonly matchesSonames = false;
  readonly vetsCandidates = false;

  private readonly plain: SearchPath;
  private readonly system: SearchList;
  private readonly release = once(
    () => releaseIn(stringsOf(this.run, this.interpreter?.path ?? null), /\0(1\.\d\.\d+)(?:_git\d+)?\0/) ?? [1, 2, 5],
  );

  constructor(
    private readonly run: Run,
    readonly interpreter: Found | null,
    readonly isSecure: boolean,
  ) {
    const { rule, directories } = libraryPath(run, isSecure, split);
    const lists = [{ rule, directories: directories.map((directory) => locateGiven(run, directory, String)) }];
    this.plain = newSearchPath(directories.length > 0 ? lists : []);
    this.system = this.readSystemList();
  }

  namesInterpreter(name: string): boolean {
    return BUILT_IN.test(name);
  }

  searchPathOf({ path, file }: Located<LinkedFile>, origin: string, parent: SearchPath | null): SearchPath {
    const value = file.runpath ?? file.rpath;
    // Any other token makes musl drop the whole tag, as does `$ORIGIN` in a setuid program.
    const refusesOrigin = this.isSecure && file.kind === 'executable';
    if (value === null || (refusesOrigin ? value : value.replace(ORIGIN, '')).includes('$'))
      return parent ?? this.plain;
    const own = {
      rule: `${file.runpath === null ? 'RPATH' : 'RUNPATH'} of ${basename(path)}`,
      directories: split(value).map((it) => locate(this.run, it, (text) => text.replace(ORIGIN, () => origin))),
    };
    const inherited = prepend(own, parent?.inherited ?? []);
    return newSearchPath([...this.plain.lists, ...inherited], inherited, this.plain);
  }

  isAtLeast(release: number[]): boolean {
    return compareReleases(this.release(), release) >= 0;
  }

  pathOfName(name: string): string {
    return locate(this.run, name, String);
  }

  candidates(name: string, { lists }: SearchPath): Candidates[] {
    return [...lists, this.system].map(({ rule, directories }) => ({
      rule,
      paths: directories.map((directory) => `${directory}/${name}`),
    }));
  }

  /** The list lies in `etc`, beside the loader's own directory. */
  private readSystemList(): SearchList {
    const { root } = this.run.files;
    const prefix = this.interpreter ? dirname(dirname(this.interpreter.path)) : root.locate('/');
    const list = readTextOrNull(root.follow(`${prefix}/etc/ld-musl-x86_64.path`));
    return {
      rule: list === null ? 'default directories' : 'ld-musl-x86_64.path',
      directories: split(list ?? '/lib:/usr/local/lib:/usr/lib').map((directory) => this.pathOfName(directory)),
    };
  }
}
