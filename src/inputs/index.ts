/** From the paths of a command line to the files that they stand for. */
import { dirname } from 'node:path';
import type { InputError } from '../model/errors';
import type { BundleLayout } from '../native/generated';
import { isLinked, isRefusal, type Binary, type LinkedFile, type Located, type Refusal } from '../native/types';
import type { Run } from '../run';
import { append, concatenated } from '../support/collections';
import { binaryBehind } from '../targets/libtool/files';
import { PassedOverCounts, isBuildScratch, reasonToPassOver } from './passed-over';
import { findForeigners } from './platforms';
import { readNamedScript } from './scripts';

/** Each file is there once, unless its `$ORIGIN` differs from one path to another. */
export interface Inputs {
  /** The files that were named, or that a named linker script names. */
  named: Located[];
  /** The files below the directories that were named. */
  swept: Located[];
  directories: string[];
  /** The wheels and archives that were named, which are still to be unpacked. */
  bundles: Bundle[];
  /** What the named linker scripts add to a link unit: archives to search, and symbols that they define. */
  fromScripts: { archives: string[]; symbols: Set<string> };
  passedOver: PassedOverCounts;
  errors: InputError[];
}

export interface Bundle {
  path: string;
  layout: BundleLayout;
}

const CUT_SHORT: Refusal = {
  code: 'truncated',
  message: 'the file ends before its section headers',
  detail: null,
};

export async function gatherInputs(run: Run, paths: string[]): Promise<Inputs> {
  const gatherer = new Gatherer(run);
  await gatherer.gather(paths);
  return gatherer.inputs;
}

/** Sweeps these files of a directory that bundles were unpacked into. */
export async function gatherUnpacked(run: Run, directory: string, paths: string[]): Promise<Inputs> {
  const gatherer = new Gatherer(run);
  gatherer.inputs.directories.push(directory);
  await gatherer.addSwept(paths);
  return gatherer.inputs;
}

function usesOrigin({ rpath, runpath, needed }: LinkedFile): boolean {
  return hasOrigin(rpath) || hasOrigin(runpath) || needed.some(hasOrigin);
}

function hasOrigin(path: string | null): boolean {
  return path !== null && path.includes('$') && /\$\{?ORIGIN/.test(path);
}

class Gatherer {
  readonly inputs: Inputs = {
    named: [],
    swept: [],
    directories: [],
    bundles: [],
    fromScripts: { archives: [], symbols: new Set() },
    passedOver: new PassedOverCounts(),
    errors: [],
  };
  private readonly seen = new Set<Binary | Refusal | string>();

  constructor(private readonly run: Run) {}

  async gather(paths: string[]): Promise<void> {
    const named: string[] = [];
    for (const path of this.included([...new Set(paths)]))
      (this.run.files.root.isDirectory(path) ? this.inputs.directories : named).push(path);
    await this.addNamed(named);
    await this.sweep(this.inputs.directories);
  }

  private async addNamed(paths: string[]): Promise<void> {
    const files = await this.open(paths, 'members');
    for (const { path, file } of files) {
      const isUnknown = isRefusal(file) && file.code === 'not-a-binary' && file.detail === null;
      if (!isUnknown || !(this.addBundle(path) || (await this.addScript(path))))
        this.take(path, file, this.inputs.named);
    }
  }

  private addBundle(path: string): boolean {
    const { session, files } = this.run;
    const [layout] = session.call('layOutBundles', [[files.root.follow(path)], null]);
    if (isRefusal(layout)) this.take(path, layout, this.inputs.named);
    else if (layout && this.isNew(files.root.realPath(path))) this.inputs.bundles.push({ path, layout });
    return Boolean(layout);
  }

  private async addScript(path: string): Promise<boolean> {
    const binary = binaryBehind(path);
    if (binary !== null) {
      for (const { path: behind, file } of await this.open(this.included([binary]), 'members'))
        this.take(behind, file, this.inputs.named);
      return true;
    }
    const script = readNamedScript(this.run, path);
    if (script === null) return false;
    append(this.inputs.errors, script.errors);
    append(this.inputs.fromScripts.archives, script.searched);
    for (const name of script.symbols) this.inputs.fromScripts.symbols.add(name);
    await this.addNamed(this.included(script.named));
    return true;
  }

  private async sweep(directories: string[]): Promise<void> {
    const { run, inputs } = this;
    // Links come last, so that a file goes by its own name.
    const [regular, links]: [string[][], string[][]] = [[], []];
    for (const directory of directories) {
      const listing = run.files.list(directory, { recursive: true, likelyBinariesOnly: false });
      regular.push(listing.files);
      links.push(listing.links);
      inputs.passedOver.add('not-a-binary', listing.others);
      for (const [path, { message }] of listing.unreadable)
        if (!run.settings.isExcluded(path)) inputs.errors.push({ path, code: 'unreadable', message });
    }
    await this.addSwept(concatenated([...regular, ...links]));
  }

  async addSwept(paths: string[]): Promise<void> {
    const { run, inputs } = this;
    const { directories } = inputs;
    // The survey for device code lists a swept archive's members, and finds any damage there.
    (await this.open(this.included(paths), 'symbols')).forEach(({ path, file }) => {
      const reason = isRefusal(file) ? reasonToPassOver(run, path, file) : null;
      if (reason) inputs.passedOver.add(reason.reason, 1, reason.machine);
      else if (isBuildScratch(run, path, directories)) inputs.passedOver.add('build-scratch');
      else this.take(path, file, inputs.swept);
    });
    if (directories.length > 0 && !run.settings.standalone) this.dropForeigners();
  }

  private dropForeigners(): void {
    const { run, inputs } = this;
    const { homeOf, warnings } = findForeigners(run, inputs.swept, inputs.directories);
    warnings.forEach(run.warn);
    inputs.swept = inputs.swept.filter((located) => {
      const home = homeOf(located);
      if (home) inputs.passedOver.add(home.reason, 1, home.name);
      return home === null;
    });
  }

  private included(paths: string[]): string[] {
    const kept = paths.filter((path) => !this.run.settings.isExcluded(path));
    this.inputs.passedOver.add('excluded', paths.length - kept.length);
    return kept;
  }

  private async open(
    paths: string[],
    depth: 'symbols' | 'members',
  ): Promise<{ path: string; file: Binary | Refusal }[]> {
    const files = await this.run.files.openAll(paths, depth);
    return files.map((file, index) => ({
      path: paths[index] ?? '',
      file: !isRefusal(file) && isLinked(file) && file.cutShort ? CUT_SHORT : file,
    }));
  }

  private take(path: string, file: Binary | Refusal, list: Located[]): void {
    if (this.seen.has(file) || !this.isNew(this.identityOf(path, file))) return;
    if (isRefusal(file)) this.inputs.errors.push({ path, code: file.code, message: file.message });
    else list.push({ path, file });
  }

  private isNew(identity: Binary | string): boolean {
    return this.seen.size < this.seen.add(identity).size;
  }

  /** A library's `$ORIGIN` is the directory that it is loaded through, and a program's the one that it really lies in. */
  private identityOf(path: string, file: Binary | Refusal): Binary | string {
    const { root } = this.run.files;
    if (isRefusal(file)) return root.realPath(path);
    if (!isLinked(file) || !usesOrigin(file)) return file;
    if (file.kind === 'executable') return `${file.id} ${dirname(root.realPath(path))}`;
    return `${file.id} ${root.realPath(dirname(path))}`;
  }
}
