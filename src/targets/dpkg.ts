// dpkg keeps each package's files, one path a line, in `/var/lib/dpkg/info/<package>[:<arch>].list`.
// Together the lists run to megabytes, so we read the likely ones first and stop once every file is found.

import { basename, dirname, join } from 'node:path';
import { groupBy, memo, unique } from '../support/collections';
import { namesIn, readBytesOrNull, realPath } from '../support/paths';
import { libraryStem } from './link-line';

const PACKAGED = /^\/(?:usr\/(?!local\/)|lib|s?bin\/|opt\/)/;

export class DebianPackages {
  private readonly owners = new Map<string, string | null>();
  private readonly lists = new Map<string, string>();

  constructor(private readonly database = '/var/lib/dpkg/info') {}

  packagesOf(paths: string[]): Map<string, string> {
    const unknown = unique(paths).filter((path) => !this.owners.has(path));
    for (const path of unknown) this.owners.set(path, null);
    this.search(unknown, (path) => join(realPath(dirname(path)), basename(path)));
    // A link that ldconfig or update-alternatives made is in no list, but the file behind it is.
    this.search(
      unknown.filter((path) => this.owners.get(path) === null),
      realPath,
    );
    return new Map(paths.flatMap((path) => [this.owners.get(path) ?? []].flat().map((name) => [path, name] as const)));
  }

  private search(paths: string[], locate: (path: string) => string): void {
    const wanted = groupBy(paths, (path) => withoutUsr(locate(path)));
    for (const [key, [path = '']] of wanted) if (!PACKAGED.test(locate(path))) wanted.delete(key);
    if (wanted.size === 0) return;
    const directories = unique([...wanted.keys()].map(dirname)).map((directory) => `${directory}/`);
    for (const list of this.listsByLikelihood(paths)) {
      const text = memo(this.lists, list, () => readBytesOrNull(join(this.database, list))?.toString() ?? '');
      for (const line of directories.flatMap((directory) => linesContaining(text, directory))) {
        const key = withoutUsr(line);
        for (const path of wanted.get(key) ?? []) this.owners.set(path, list.replace(/(?::[^:]*)?\.list$/, ''));
        wanted.delete(key);
      }
      if (wanted.size === 0) return;
    }
  }

  /** A library's package usually has its stem in its name, and nearly always an architecture after it. */
  private listsByLikelihood(paths: string[]): string[] {
    const lists = namesIn(this.database).filter((name) => name.endsWith('.list'));
    const stems = unique(paths.map((path) => /^[a-z]{1,4}/.exec(libraryStem(path).toLowerCase())?.[0] ?? 'lib'));
    const isNamed = (list: string): boolean => stems.some((stem) => list.replace(/^lib/, '').startsWith(stem));
    return unique([...lists.filter(isNamed), ...lists.filter((list) => list.includes(':')), ...lists]);
  }
}

/** With `/lib` merged into `/usr/lib`, dpkg knows a file under only one of the two. */
function withoutUsr(path: string): string {
  return path.replace(/^\/usr(?=\/(?:lib|s?bin))/, '');
}

function linesContaining(text: string, part: string): string[] {
  const lines: string[] = [];
  for (let at = text.indexOf(part); at >= 0;) {
    const end = text.indexOf('\n', at);
    if (end < 0) break;
    lines.push(text.slice(text.lastIndexOf('\n', at) + 1, end));
    at = text.indexOf(part, end);
  }
  return lines;
}
