import type { FileId, LinkedFile, Located } from '../native/types';
import { memo } from '../support/collections';
import type { Search } from './search';
import { isFound, newSearchPath, type Found, type Library, type MissingNeed, type Need, type NotFound } from './types';

/**
 * The files that the loader would map into one process. A file is loaded once, whoever asks for it. What a search
 * finds is kept in its search path for all processes. What is out of the ordinary is noted here as it comes, so that
 * a sound process is walked only once.
 */
export class Process {
  private readonly byName = new Map<string, Library>();
  /** Each file as it was first asked for, and by whom. */
  private readonly byFile = new Map<FileId, { library: Library; parent: Library | null }>();

  /** The needs that nothing meets, by requester and name; null while there is none. */
  missing: Map<Library, Map<string, MissingNeed>> | null = null;
  /** The names that no soname settles: they led to a file with another, or several files have them. */
  readonly aliases: string[] = [];
  /** The files with a trait that some loader minds. */
  readonly unusual: Library[] = [];
  readonly main: Library;

  /** `origin` is the directory of the first file. `checked` keeps its path, even where it is found through a link. */
  constructor(
    readonly search: Search,
    { path, file }: Located<LinkedFile>,
    origin: string,
    private readonly checked: Located<LinkedFile>,
  ) {
    this.main = this.enter(search.libraryOf({ path, file, rule: 'the command line' }, path, null, origin), null);
  }

  /** Loads a file that no search led to. */
  add(found: Found, name: string): Library {
    return this.enter(this.search.libraryOf(found, name, this.main.searchPath), this.main);
  }

  named(name: string): Library | undefined {
    return this.byName.get(name);
  }

  /** The file that first asked for this one. */
  parentOf({ file }: Library): Library | null {
    return this.byFile.get(file.id)?.parent ?? null;
  }

  /** The library that is loaded under this name already, or else the one that the requester's search finds. */
  require(name: string, requester: Library): Library | NotFound {
    return this.byName.get(name) ?? this.load(name, requester);
  }

  /** Loads all that `first` need, level by level, and gives the files in the order in which symbols are looked up. */
  loadClosure(first: Library[]): Library[] {
    const walk = ++this.search.walks;
    const order: Library[] = [];
    first.forEach((library) => isNewTo(walk, library) && order.push(library));
    for (let position = 0; position < order.length; position++) {
      const requester = order[position] as Library;
      const { needed, filters } = requester.file;
      for (let index = 0; index < needed.length; index++) {
        const library = this.meet(needed[index] as string, requester);
        if (library !== null && isNewTo(walk, library)) order.push(library);
      }
      if (filters.length === 0) continue;
      const filtees = this.filteesOf(requester).filter((filtee) => isNewTo(walk, filtee));
      // They take the requester's place, so that their own needs come next.
      if (filtees.length > 0) order.splice(position--, 0, ...filtees);
    }
    return order;
  }

  /** The libraries that a file lists, and those that it is a filter for. */
  librariesOf(requester: Library): Library[] {
    const { needed, filters } = requester.file;
    const libraries = needed.map((name) => this.meet(name, requester)).filter((library) => library !== null);
    return filters.length === 0 ? libraries : [...libraries, ...this.filteesOf(requester)];
  }

  filteesOf(requester: Library): Library[] {
    if (this.search.rules.libc !== 'glibc') return [];
    return requester.file.filters.flatMap(({ name, optional }) => {
      const outcome = optional ? this.require(name, requester) : this.meet(name, requester, true);
      return outcome !== null && isFound(outcome) ? outcome : [];
    });
  }

  /** What a file asks for, and what came of each. They are spelt out only here, since a sound load has no use for them. */
  needsOf(requester: Library): Need[] {
    const needOf = (name: string, isFilter: boolean): Need =>
      this.lack(name, requester) ?? { name, requester, isFilter, outcome: this.require(name, requester) };
    const needs = requester.file.needed.map((name) => needOf(name, false));
    if (this.search.rules.libc === 'glibc')
      requester.file.filters.forEach(({ name, optional }) => {
        const need = needOf(name, true);
        if (!optional || isFound(need.outcome)) needs.push(need);
      });
    return needs;
  }

  /** A need that was not met stays so, even if another file finds that name later. */
  private meet(name: string, requester: Library, isFilter = false): Library | null {
    if (this.missing !== null && this.lack(name, requester)) return null;
    const known = this.byName.get(name);
    if (known !== undefined) return known;
    const outcome = this.load(name, requester);
    if (isFound(outcome)) return outcome;
    this.missing ??= new Map();
    memo(this.missing, requester, () => new Map<string, MissingNeed>()).set(name, {
      name,
      requester,
      isFilter,
      outcome,
    });
    return null;
  }

  private lack(name: string, requester: Library): MissingNeed | undefined {
    return this.missing?.get(requester)?.get(name);
  }

  private load(name: string, requester: Library): Library | NotFound {
    const outcome = requester.searchPath.outcomes.get(name) ?? this.find(name, requester);
    if (!isFound(outcome)) return outcome;
    const library = this.enter(outcome, requester);
    if (outcome.goesBySoname) return library;
    this.aliases.push(name);
    // A name with a token means another file to each requester.
    if (!name.includes('$')) this.byName.set(name, library);
    return library;
  }

  private enter(found: Library, parent: Library | null): Library {
    const { file } = found;
    const known = this.byFile.get(file.id);
    if (known !== undefined) return known.library;
    const { checked } = this;
    const library = file === checked.file && found.path !== checked.path ? { ...found, path: checked.path } : found;
    this.byFile.set(file.id, { library, parent });
    if (file.traits.length > 0 && !this.isExcused(file)) this.unusual.push(library);
    const { soname } = file;
    if (soname === null || !this.search.rules.matchesSonames) return library;
    if (this.byName.has(soname)) this.aliases.push(soname);
    else this.byName.set(soname, library);
    return library;
  }

  /** The C library has initial-exec code, but is never opened late. A loader applies its own DT_RELR. */
  private isExcused(file: LinkedFile): boolean {
    if (file.soname === 'libc.so.6') return true;
    return file === this.search.rules.interpreter?.file && file.traits.every((it) => it === 'unmarked-relr');
  }

  /** Whatever program loads a library has the C library already, so `-z nodefaultlib` cannot hide that. */
  private find(name: string, requester: Library): Library | NotFound {
    const { lists, inherited, plain, noDefaultDirectories } = requester.searchPath;
    const isExempt = noDefaultDirectories && name === 'libc.so.6' && this.main.file.kind !== 'executable';
    return this.search.find(name, requester, isExempt ? newSearchPath(lists, inherited, plain) : requester.searchPath);
  }
}

function isNewTo(walk: number, library: Library): boolean {
  if (library.walk === walk) return false;
  library.walk = walk;
  return true;
}
