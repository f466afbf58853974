// dpkg keeps each package's files, one path a line, in `/var/lib/dpkg/info/<package>[:<arch>].list`.
// Together the lists run to megabytes, so we read the likely ones first and stop once every file is found.

import { basename, dirname, join } from 'node:path';
import { groupBy, memo, unique } from '../support/collections';
import { namesIn, readBytesOrNull, realPath } from '../support/paths';
import { libraryStem } from './link-line';

const PACKAGED = /^\/(?:usr\/(?!local\/)|lib|s?bin\/|opt\/)/;
/** Past this many files, searching a list for their directories is quicker than searching it for each. */
const FEW_FILES = 16;

export class DebianPackages {
  private readonly owners = new Map<string, string | null>();
  private readonly lists = new Map<string, Buffer | null>();
  private listNames?: string[];

  constructor(private readonly database = '/var/lib/dpkg/info') {}

  packagesOf(paths: string[]): Map<string, string> {
    const pending = unique(paths).filter((path) => !this.owners.has(path));
    for (const path of pending) this.owners.set(path, null);
    this.search(groupBy(pending, (path) => join(realPath(dirname(path)), basename(path))));
    // A link that ldconfig or update-alternatives made is in no list, but the file behind it is.
    const links = pending.filter((path) => this.owners.get(path) === null && realPath(path) !== path);
    this.search(groupBy(links, realPath));

    const found = new Map<string, string>();
    for (const path of paths) {
      const owner = this.owners.get(path);
      if (owner) found.set(path, owner);
    }
    return found;
  }

  /** `files` holds, for each file to look for, the paths that were asked about. */
  private search(files: Map<string, string[]>): void {
    const packaged = [...files].filter(([file]) => PACKAGED.test(file));
    const wanted = new Map(packaged.map(([file, paths]) => [withoutUsr(file), paths]));
    if (wanted.size === 0) return;
    const keys = [...wanted.keys()];
    const needles = unique(keys.map((key) => (keys.length > FEW_FILES ? `${dirname(key)}/` : basename(key))));
    for (const list of this.listsByLikelihood(keys)) {
      const bytes = memo(this.lists, list, () => readBytesOrNull(`${this.database}/${list}`));
      for (const key of bytes ? needles.flatMap((needle) => linesContaining(bytes, needle)).map(withoutUsr) : []) {
        for (const path of wanted.get(key) ?? []) this.owners.set(path, list.replace(/(?::[^:]*)?\.list$/, ''));
        wanted.delete(key);
      }
      if (wanted.size === 0) return;
    }
  }

  /** A library's package is usually named after it or is the toolchain's, and nearly always has an architecture. */
  private *listsByLikelihood(paths: string[]): Iterable<string> {
    // These spare a listing of thousands of files.
    yield* unique(paths.flatMap(conventionalPackages)).map((name) => `${name}:amd64.list`);
    let rest = (this.listNames ??= namesIn(this.database, '.list'));
    const stems = unique(paths.map((path) => /^[a-z]{1,4}/.exec(libraryStem(path).toLowerCase())?.[0] ?? 'lib'));
    for (const pattern of [/^lib(?:c6|gcc)/, new RegExp(`^(?:lib)?(?:${stems.join('|')})`), /:/]) {
      yield* rest.filter((list) => pattern.test(list));
      rest = rest.filter((list) => !pattern.test(list));
    }
    yield* rest;
  }
}

/** Debian's policy puts `libfoo.so.1` into `libfoo1`, and what only a linker needs into `libfoo-dev`. */
function conventionalPackages(path: string): string[] {
  const [, name, major] = /\/(lib[\w+-]+)\.(?:a$|so$|so\.(\d+))/.exec(path) ?? [];
  return name === undefined ? [] : [name + (major ?? '-dev')];
}

/** With `/lib` merged into `/usr/lib`, dpkg knows a file under only one of the two. */
function withoutUsr(path: string): string {
  return path.replace(/^\/usr(?=\/(?:lib|s?bin))/, '');
}

function linesContaining(bytes: Buffer, part: string): string[] {
  const lines: string[] = [];
  for (let at = bytes.indexOf(part); at >= 0;) {
    const end = bytes.indexOf(0x0a, at);
    if (end < 0) break;
    lines.push(bytes.toString('utf8', bytes.lastIndexOf(0x0a, at) + 1, end));
    at = bytes.indexOf(part, end + 1);
  }
  return lines;
}
