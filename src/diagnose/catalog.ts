import { basename, dirname } from 'node:path';
import { libraryDirectories } from '../linker/directories';
import { isLinked, isRefusal, type FileId } from '../native/types';
import { perRun, type Run } from '../run';
import { concatenated, groupBy, memo, unique } from '../support/collections';
import { directoryOf, isWithin, realPath } from '../support/paths';
import type { Referrer } from './referrer';

/** A file that may define something. */
export interface CatalogFile {
  id: FileId;
  path: string;
  isSystem: boolean;
  /** Its place in the order of the search, which settles ties. */
  position: number;
}

const SYSTEM_ROOTS = [
  '/lib',
  '/lib64',
  '/bin',
  '/sbin',
  '/usr/lib',
  '/usr/lib64',
  '/usr/libexec',
  '/usr/bin',
  '/usr/sbin',
];

/** The places where definitions are looked for. Each is listed once, and only when something has to be found. */
export class Catalog {
  private readonly buildTrees = new Set<string>();
  private readonly trees = new Set<string>();
  private readonly directories = new Set<string>();
  /** For each build tree, where the libraries of the packages that it found lie. */
  private readonly found = new Map<string, Set<string>>();
  private readonly listings = new Map<string, string[]>();
  private readonly systemNames = new Map<string, Set<string>>();
  private readonly systemPrefixes: string[];
  private readonly systemDirectories: string[];
  private realSystemDirectories?: Set<string>;
  /** What follows from the places, until one is added. */
  private known: {
    paths?: string[];
    byName?: Map<string, string[]>;
    candidates?: Promise<CatalogFile[]>;
    built?: Promise<CatalogFile[]>;
  } = {};

  constructor(private readonly run: Run) {
    const { search, buildDir } = run.settings;
    this.systemDirectories = libraryDirectories(run);
    const roots = [...SYSTEM_ROOTS.map((path) => run.files.root.locate(path)), ...this.systemDirectories];
    this.systemPrefixes = unique(roots).map((root) => `${root}/`);
    search.forEach((directory) => this.addTree(directory));
    if (buildDir !== null) this.addBuildTree(buildDir);
  }

  /** Searches a directory and all below it. */
  addTree(directory: string): void {
    this.add(this.trees, directory);
  }

  /** Searches a directory, but not those below it. */
  addDirectory(directory: string): void {
    this.add(this.directories, directory);
  }

  /** Searches the directory and the build tree that a file lies in. */
  addSurroundings(path: string): void {
    const tree = this.run.targets.treeOf(path);
    if (tree !== null) this.addBuildTree(tree);
    this.add(this.directories, dirname(path));
  }

  /** Searches where the project's packages lie, and the other libraries on a target's link line. */
  addPackagesOf({ graph, tree, linkLine }: Referrer): void {
    if (!graph || tree === null) return;
    const isNew = !this.found.has(tree);
    const found = memo(this.found, tree, () => new Set<string>());
    const ofLink = [...linkLine.values()].map(({ path }) => directoryOf(path));
    for (const directory of unique([...(isNew ? graph.foundDirectories() : []), ...ofLink])) {
      if (found.has(directory) || isWithin(directory, tree) || this.isSystemDirectory(directory)) continue;
      found.add(directory);
      this.add(this.directories, directory);
    }
  }

  isFound(tree: string, path: string): boolean {
    return this.found.get(tree)?.has(directoryOf(path)) ?? false;
  }

  /** Whether every link searches it. */
  isSystemDirectory(directory: string): boolean {
    return (this.realSystemDirectories ??= new Set(this.systemDirectories.map(realPath))).has(realPath(directory));
  }

  isSystem(path: string): boolean {
    return this.systemPrefixes.some((prefix) => path.startsWith(prefix));
  }

  /** Every path, links included, by the last part of it. */
  pathsByName(): Map<string, string[]> {
    return (this.known.byName ??= groupBy(this.paths(), (path) => path.slice(path.lastIndexOf('/') + 1)));
  }

  /** The `-l` name by which a linker finds this system library, if there is one. */
  linkName(path: string): string | null {
    const [, name, extension] = /^lib(.+?)\.(a|so)(?:\.[\d.]+)?$/.exec(basename(path)) ?? [];
    if (name === undefined || !this.systemDirectories.includes(dirname(path))) return null;
    const spellings = this.systemDirectories.flatMap((it) => [`${it}/lib${name}.so`, `${it}/lib${name}.a`]);
    const first = spellings.find((it) => this.isListed(it));
    if (first === undefined || !first.endsWith(`.${extension}`)) return null;
    // A file that is no binary is a linker script, such as `libm.so`.
    const [found, meant] = [this.run.files.handle(first), this.run.files.handle(path)];
    return found === meant || (isRefusal(found) && found.code === 'not-a-binary') ? name : null;
  }

  /** Where a system library has no `-l` name, the path by its soname, which unlike the file's own outlasts an update. */
  sonamePath(path: string): string | null {
    const file = this.systemDirectories.includes(dirname(path)) ? this.run.files.open(path) : null;
    if (!file || isRefusal(file) || !isLinked(file) || file.soname === null || this.linkName(path) !== null)
      return null;
    const link = `${dirname(path)}/${file.soname}`;
    return this.isListed(link) && this.run.files.handle(link) === file.id ? link : null;
  }

  /** Whether the system has this archive as a shared library too. */
  hasSharedTwin(archive: string): boolean {
    const twin = basename(archive).replace(/(?:-[\d.]+)?\.a$/, '.so');
    return [dirname(archive), ...this.systemDirectories].some((it) => this.isListed(`${it}/${twin}`));
  }

  /** Each file once: the project's first, then the compiler's and the system's. */
  candidates(): Promise<CatalogFile[]> {
    return (this.known.candidates ??= this.open(this.paths()));
  }

  /** Only those of the build trees. */
  builtFiles(): Promise<CatalogFile[]> {
    const places = (): string[] => [...this.buildTrees].flatMap((tree) => this.run.targets.providerPaths(tree));
    const paths = (): string[] => unique(places().flatMap((place) => this.list(place, true)));
    return (this.known.built ??= this.open(paths().filter((path) => !this.run.settings.isExcluded(path))));
  }

  private add(places: Set<string>, place: string): void {
    if (!places.has(place)) this.known = {};
    places.add(place);
  }

  private addBuildTree(tree: string): void {
    if (this.buildTrees.has(tree)) return;
    this.buildTrees.add(tree);
    this.run.targets.providerPaths(tree).forEach((path) => this.addTree(path));
  }

  private async open(paths: string[]): Promise<CatalogFile[]> {
    const handles = await this.run.files.handles(paths);
    const byId = new Map<FileId, CatalogFile>();
    handles.forEach((id, position) => {
      if (isRefusal(id)) return;
      const path = paths[position] as string;
      const known = byId.get(id);
      if (!known) byId.set(id, { id, path, position, isSystem: this.isSystem(path) });
      // The name without a version is the one to link a system library by.
      else if (known.isSystem && path.endsWith('.so') && !known.path.endsWith('.so') && this.isLinkable(path))
        Object.assign(known, { path, position });
    });
    return [...byId.values()];
  }

  private isLinkable(path: string): boolean {
    return path.includes('/lib', path.lastIndexOf('/')) && this.systemDirectories.includes(dirname(path));
  }

  private paths(): string[] {
    if (this.known.paths) return this.known.paths;
    const below = [...this.trees].map((tree) => this.list(tree, true));
    const beside = [...this.directories, ...this.systemDirectories].map((directory) => this.list(directory, false));
    return (this.known.paths = unique(concatenated([...below, ...beside])).filter(
      (path) => !this.run.settings.isExcluded(path),
    ));
  }

  private isListed(path: string): boolean {
    const directory = dirname(path);
    return memo(this.systemNames, directory, () => new Set(this.list(directory, false))).has(path);
  }

  /** Files come before links, so that a file goes by its own name. A path that is no directory stands for itself. */
  private list(directory: string, recursive: boolean): string[] {
    return memo(this.listings, `${recursive}\0${directory}`, () => {
      if (!this.run.files.root.isDirectory(directory)) return recursive ? [directory] : [];
      const listing = this.run.files.list(directory, { recursive, likelyBinariesOnly: true });
      if (this.run.settings.search.includes(directory))
        for (const [path, { message }] of listing.unreadable)
          this.run.warn({ path, message: `${message}; it is not searched` });
      return [...listing.files, ...listing.links];
    });
  }
}

export const catalogOf = perRun((run) => new Catalog(run));
