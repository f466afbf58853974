import type { FileId, LinkedFile, Located } from '../native/types';
import { append, unique } from '../support/collections';
import type { Search } from './search';
import {
  isFound,
  newSearchPath,
  type Found,
  type FoundNeed,
  type Library,
  type Loaded,
  type MissingNeed,
  type Need,
  type NotFound,
} from './types';

/**
 * The files that the loader would map into one process. A file is loaded once, whoever asks for it. What a search
 * finds is kept in its search path for all processes. What is out of the ordinary is noted here as it comes, so that
 * a sound process is walked only once.
 */
export class Process {
  private readonly byName = new Map<string, Loaded>();
  private readonly byFile = new Map<FileId, Loaded>();
  private walks = 0;

  /** The needs that nothing meets. */
  readonly missing: MissingNeed[] = [];
  /** The needs that are met by a file with another soname. */
  readonly misnamed: FoundNeed[] = [];
  /** The files with a trait that some loader minds. */
  readonly unusual: Loaded[] = [];
  readonly main: Loaded;

  /** `origin` is the directory of the first file. */
  constructor(
    readonly search: Search,
    { path, file }: Located<LinkedFile>,
    origin: string,
  ) {
    this.main = this.enter(search.libraryOf({ path, file, rule: 'the command line' }, path, null, origin), null);
  }

  /** Loads a file that no search led to. */
  add(found: Found, name: string, parent: Loaded): Loaded {
    return this.enter(this.search.libraryOf(found, name, parent.searchPath), parent);
  }

  named(name: string): Loaded | undefined {
    return this.byName.get(name);
  }

  /** The library that is loaded under this name already, or else the one that the requester's search finds. */
  require(name: string, requester: Loaded): Loaded | NotFound {
    const known = this.byName.get(name);
    if (known) return known;
    const outcome = requester.searchPath.outcomes.get(name) ?? this.find(name, requester);
    return isFound(outcome) ? this.enter(outcome, requester) : outcome;
  }

  /** Loads all that `first` need, level by level, and gives the files in the order in which symbols are looked up. */
  loadClosure(first: Loaded[]): Loaded[] {
    const walk = ++this.walks;
    const order = first.length === 1 ? [...first] : [...new Set(first)];
    order.forEach((loaded) => (loaded.walk = walk));
    for (let position = 0; position < order.length; position++) {
      const requester = order[position] as Loaded;
      const libraries = requester.libraries ?? this.resolve(requester);
      for (let index = 0; index < libraries.length; index++) {
        const library = libraries[index] as Loaded;
        if (library.walk === walk) continue;
        library.walk = walk;
        order.push(library);
      }
      if (requester.filters === null) continue;
      const filtees = unique(filteesOf(requester)).filter((filtee) => filtee.walk !== walk);
      filtees.forEach((filtee) => (filtee.walk = walk));
      // They take the requester's place, so that their own needs come next.
      if (filtees.length > 0) order.splice(position--, 0, ...filtees);
    }
    return order;
  }

  /** What a file asks for, and what came of each. They are spelt out only here, since a sound load has no use for them. */
  needsOf(requester: Loaded): Need[] {
    if (requester.libraries === null) return [];
    const missing = requester.missing?.slice() ?? [];
    const found = requester.libraries.values();
    const needs = requester.file.needed.map((name): Need => {
      if (missing[0]?.name === name) return missing.shift() as Need;
      return { name, requester, isFilter: false, outcome: found.next().value as Loaded };
    });
    return requester.filters === null ? needs : [...needs, ...requester.filters];
  }

  private enter({ path, file, rule, name, origin, searchPath, soname }: Library, parent: Loaded | null): Loaded {
    let loaded = this.byFile.get(file.id);
    if (!loaded) {
      loaded = {
        path,
        file,
        rule,
        name,
        origin,
        searchPath,
        soname,
        parent,
        libraries: null,
        missing: null,
        filters: null,
        walk: 0,
        position: -1,
      };
      this.byFile.set(file.id, loaded);
      if (file.traits.length > 0 && !this.isExcused(file)) this.unusual.push(loaded);
      const alias = file.soname !== name && this.search.rules.matchesSonames ? file.soname : null;
      if (alias !== null && !this.byName.has(alias)) this.byName.set(alias, loaded);
    }
    // A name with a token means another file to each requester.
    if (!name.includes('$')) this.byName.set(name, loaded);
    return loaded;
  }

  /** The C library has initial-exec code, but is never opened late. A loader applies its own DT_RELR. */
  private isExcused(file: LinkedFile): boolean {
    if (file.soname === 'libc.so.6') return true;
    return file === this.search.rules.interpreter?.file && file.traits.every((it) => it === 'unmarked-relr');
  }

  /** Whatever program loads a library has the C library already, so `-z nodefaultlib` cannot hide that. */
  private find(name: string, requester: Loaded): Library | NotFound {
    const { lists, inherited, plain, noDefaultDirectories } = requester.searchPath;
    const isExempt = noDefaultDirectories && name === 'libc.so.6' && this.main.file.kind !== 'executable';
    return this.search.find(name, requester, isExempt ? newSearchPath(lists, inherited, plain) : requester.searchPath);
  }

  private resolve(requester: Loaded): Loaded[] {
    const { needed, filters } = requester.file;
    const libraries: Loaded[] = (requester.libraries = []);
    for (let index = 0; index < needed.length; index++) {
      const name = needed[index] as string;
      const outcome = this.require(name, requester);
      if (isFound(outcome)) {
        libraries.push(outcome);
        if (outcome.file.soname !== name) this.misnamed.push({ name, requester, isFilter: false, outcome });
      } else {
        (requester.missing ??= []).push({ name, requester, isFilter: false, outcome });
      }
    }
    if (requester.missing) append(this.missing, requester.missing);
    if (filters.length > 0 && this.search.rules.libc === 'glibc') requester.filters = this.resolveFilters(requester);
    return libraries;
  }

  private resolveFilters(requester: Loaded): Need[] {
    return requester.file.filters.flatMap(({ name, optional }) => {
      const need = { name, requester, isFilter: true, outcome: this.require(name, requester) };
      if (optional && !isFound(need.outcome)) return [];
      if (!isFound(need.outcome)) this.missing.push(need as MissingNeed);
      else if (need.outcome.file.soname !== name) this.misnamed.push(need as FoundNeed);
      return need;
    });
  }
}

export function filteesOf({ filters }: Loaded): Loaded[] {
  return filters?.flatMap(({ outcome }) => (isFound(outcome) ? outcome : [])) ?? [];
}
