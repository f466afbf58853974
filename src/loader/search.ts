import type { SearchStep } from '../model/report';
import { isLinked, isRefusal, type LinkedFile } from '../native/types';
import { perRun, type Run } from '../run';
import { memo } from '../support/collections';
import { directoryOf } from '../support/paths';
import { locate } from './directories';
import { Glibc } from './glibc';
import { Musl, isBuiltForMusl } from './musl';
import { noteSoname } from './sonames';
import {
  isFound,
  newSearchPath,
  type Candidates,
  type Found,
  type Library,
  type LoaderRules,
  type NotFound,
  type SearchPath,
} from './types';

const STANDARD_INTERPRETERS = { glibc: '/lib64/ld-linux-x86-64.so.2', musl: '/lib/ld-musl-x86_64.so.1' };

/** What a search does about a file that it cannot take. */
interface Rejection {
  outcome: string;
  then: 'next-file' | 'next-list' | 'stop';
}

const OUTSIDE_BUNDLE: Rejection = { outcome: 'outside the bundle', then: 'next-file' };

/** Finds libraries by one loader's rules. */
export class Search {
  private readonly copies = new WeakMap<SearchPath, Map<string, Found[]>>();
  private readonly systemOnly = newSearchPath([]);
  /** Numbers the walks over its libraries, in whichever process. */
  walks = 0;

  constructor(
    readonly run: Run,
    readonly rules: LoaderRules,
  ) {}

  /** What a requester's search comes to. It is noted in `searchPath`, unless it depends on more than that. */
  find(name: string, requester: Library, searchPath = requester.searchPath): Library | NotFound {
    const { rules, run } = this;
    const outcome =
      rules.interpreter && rules.namesInterpreter(name)
        ? rules.interpreter
        : this.first(this.candidates(name, requester, searchPath), run.confinement?.admits(requester.path, name));
    const library = isFound(outcome) ? this.libraryOf(outcome, name, searchPath) : outcome;
    if (!run.confinement && !name.includes('/')) searchPath.outcomes.set(name, library);
    return library;
  }

  /** `parent` is the search path of its requester. */
  libraryOf({ path, file, rule }: Found, name: string, parent: SearchPath | null, origin = directoryOf(path)): Library {
    const searchPath = this.rules.searchPathOf({ path, file }, origin, parent);
    const soname = noteSoname(this.run, file.soname ?? name);
    const goesBySoname = this.rules.matchesSonames && file.soname === name;
    return { path, file, rule, name, origin, searchPath, soname, goesBySoname, walk: 0 };
  }

  /** Every loadable file of this name on the search path, in order. */
  findAll(name: string, searchPath: SearchPath): Found[] {
    if (name.includes('/')) return [];
    const known = memo(this.copies, searchPath, () => new Map<string, Found[]>());
    return memo(known, name, () => {
      const { lists, noDefaultDirectories } = searchPath;
      const found: Found[] = [];
      let count = 0;
      for (const { rule, paths } of this.rules.candidates(name, searchPath)) {
        for (const path of paths) {
          const file = this.probe(path);
          if (!('then' in file)) found.push({ path, file, rule });
        }
        // What follows the lists is the same for every requester.
        if (++count === lists.length && !noDefaultDirectories)
          return [...found, ...this.findAll(name, this.systemOnly)];
      }
      return found;
    });
  }

  private candidates(name: string, { origin }: Library, searchPath: SearchPath): Iterable<Candidates> {
    if (!name.includes('/')) return this.rules.candidates(name, searchPath);
    const path = this.rules.pathOfName(name, origin);
    return [{ rule: 'its path', paths: path === null ? [] : [path] }];
  }

  private first(lists: Iterable<Candidates>, admits?: ((path: string) => boolean) | null): Found | NotFound {
    const trail: SearchStep[] = [];
    for (const { rule, paths } of lists) {
      if (paths.length === 0 && rule === 'ld.so.cache')
        trail.push({ rule, path: this.run.files.root.locate('/etc/ld.so.cache'), outcome: 'no usable entry' });
      for (const path of paths) {
        const file = !admits || admits(path) ? this.probe(path) : OUTSIDE_BUNDLE;
        if (!('then' in file)) return { path, file, rule };
        const step = { rule, path, outcome: file.outcome };
        trail.push(step);
        if (file.then === 'stop') return { trail, obstacle: step };
        if (file.then === 'next-list') break;
      }
    }
    return { trail, obstacle: null };
  }

  private probe(path: string): LinkedFile | Rejection {
    const { files } = this.run;
    const file = files.open(path);
    if (!isRefusal(file)) {
      if (!isLinked(file)) return { outcome: `an ${file.kind}, not a shared library`, then: 'stop' };
      const isRefused = file.markedExecutable && this.rules.vetsCandidates;
      return isRefused ? { outcome: 'an executable, not a shared library', then: 'stop' } : file;
    }
    const outcome = file.message;
    const kind = file.detail?.kind;
    if (file.code === 'not-found' || kind === 'permission-denied') return { outcome, then: 'next-file' };
    if (kind === 'other-machine' && this.rules.vetsCandidates) return { outcome, then: 'next-file' };
    if (kind !== 'link-loop' && kind !== 'name-too-long') return { outcome, then: 'stop' };
    const isDirectoryFine = files.root.isDirectory(path.slice(0, path.lastIndexOf('/') + 1));
    return { outcome, then: isDirectoryFine ? 'next-list' : 'next-file' };
  }
}

/** The interpreter at a path that a program holds, or why it cannot be one. */
export function openInterpreter(run: Run, name: string): Found | NotFound {
  const rule = 'the program interpreter';
  const path = locate(run, name, String);
  const file = run.files.open(path);
  if (!isRefusal(file) && isLinked(file)) return { path, file, rule };
  const step = { rule, path, outcome: isRefusal(file) ? file.message : 'not a program' };
  return { trail: [step], obstacle: isRefusal(file) && file.code === 'not-found' ? null : step };
}

const searches = perRun(() => new Map<string, Search>());

/** The search of the loader that a file is built for. A standard one stands in for a missing interpreter. */
export function searchFor(run: Run, file: LinkedFile): Search {
  const libc = isBuiltForMusl(file) ? 'musl' : 'glibc';
  const own = file.kind === 'executable' ? file.interpreter : null;
  const isSecure = own !== null && file.traits.includes('set-id');
  return memo(searches(run), isSecure ? `${own}\0secure` : (own ?? STANDARD_INTERPRETERS[libc]), () => {
    const outcomes = [own ?? [], STANDARD_INTERPRETERS[libc]].flat().map((name) => openInterpreter(run, name));
    const interpreter = outcomes.find((outcome) => 'file' in outcome) ?? null;
    return new Search(run, new (libc === 'musl' ? Musl : Glibc)(run, interpreter, isSecure));
  });
}
