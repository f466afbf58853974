// Checks each library against what its package declares: an archive as a link unit, a shared library as it loads.

import { dirname } from 'node:path';
import { missingInputFindings } from '../linker/findings';
import { Inputs, everythingAs } from '../linker/inputs';
import { systemDirectories } from '../linker/runtime';
import { checkUnit } from '../linker/unit';
import { checkLoads } from '../loader';
import type { InputError } from '../model/errors';
import type { Artifact, ClosureEntry, Finding } from '../model/report';
import type { Unresolved } from '../model/unresolved';
import { Query, hasVersion } from '../native/search';
import { isLinked, isRefusal, type LinkedFile, type Located, type StaticFile } from '../native/types';
import type { Run } from '../run';
import { append, groupBy, memo, unique } from '../support/collections';
import { count, listOf } from '../support/words';
import type { DeclaredLibrary, LinkInterface } from './types';

interface Verdict {
  closure: ClosureEntry[];
  findings: Finding[];
  unresolved: Unresolved[];
  errors: InputError[];
}

export class LibraryChecker {
  readonly artifacts: Artifact[] = [];
  readonly findings: Finding[] = [];
  readonly errors: InputError[] = [];
  /** What each declaration leaves undefined. */
  readonly unresolved = new Map<DeclaredLibrary, Unresolved[]>();
  private readonly runsByLibraryPath = new Map<string, Run>();

  constructor(private readonly run: Run) {}

  /** `checkedApart` holds the libraries whose own faults need not be reported for each of their users. */
  async check(library: DeclaredLibrary, checkedApart: Set<string>): Promise<void> {
    const { path, target } = library;
    const file = this.run.files.open(path);
    if (isRefusal(file)) {
      // A library may be a linker script that stands for others.
      const inputs = new Inputs(this.run, systemDirectories(this.run));
      inputs.addPath(path, everythingAs('lend'));
      return append(this.errors, inputs.errors);
    }
    const verdict = await (isLinked(file) ? this.load(library, { path, file }) : this.link(library, { path, file }));
    const isOurs = ({ holder }: Unresolved): boolean => holder === path || !checkedApart.has(holder);
    this.artifacts.push({ path, kind: file.kind, target, closure: verdict.closure, devices: [] });
    append(this.findings, verdict.findings);
    append(this.errors, verdict.errors);
    this.record(
      library,
      verdict.unresolved.filter((entry) => entry.symbols.length > 0 && isOurs(entry)),
    );
  }

  /** The `-l` names of an interface that no linker would find. */
  missingLibraries(artifact: string, linkInterface: LinkInterface): Finding[] {
    return missingInputFindings(this.inputsOf(linkInterface).missing, artifact);
  }

  private record(library: DeclaredLibrary, unresolved: Unresolved[]): void {
    const { undecided } = library.linkInterface;
    if (unresolved.length === 0) return;
    if (undecided.length === 0) return void this.unresolved.set(library, unresolved);
    const symbols = count(
      unique(unresolved.flatMap((entry) => entry.symbols.map(({ name }) => name))).length,
      'symbol',
    );
    const message = `undecided whether ${listOf(unique(undecided), 3)} would define ${symbols} that it needs`;
    this.run.warn({ path: library.path, message });
  }

  private async link({ linkInterface }: DeclaredLibrary, archive: Located<StaticFile>): Promise<Verdict> {
    const files = unique(linkInterface.files).filter((path) => path !== archive.path);
    const unit = { statics: [archive], shared: [], files, libraries: unique(linkInterface.libraries) };
    return { closure: [], ...(await checkUnit(this.run, { ...unit, libraryDirs: unique(linkInterface.directories) })) };
  }

  /** We take it that the package's own directories will be on its user's search path. */
  private async load({ linkInterface }: DeclaredLibrary, library: Located<LinkedFile>): Promise<Verdict> {
    const { loadDirectories, directories } = linkInterface;
    const run = this.runSearching([dirname(library.path), ...loadDirectories, ...directories]);
    const { closures, findings, unresolved, errors } = await checkLoads(run, [library]);
    const left = unresolved.map((entry) => this.withoutDeclared(entry, linkInterface));
    return { closure: closures.get(library.path) ?? [], findings, unresolved: left, errors };
  }

  private runSearching(directories: string[]): Run {
    const { settings } = this.run;
    const given = settings.libraryPath ?? process.env['LD_LIBRARY_PATH']?.split(':').filter(Boolean) ?? [];
    const libraryPath = unique([...given, ...directories]);
    return memo(this.runsByLibraryPath, libraryPath.join(':'), () => ({
      ...this.run,
      settings: { ...settings, libraryPath },
    }));
  }

  /** A shared library may leave a symbol to another that its package tells users to link. */
  private withoutDeclared(entry: Unresolved, linkInterface: LinkInterface): Unresolved {
    const names = entry.symbols.map(({ name }) => name);
    const files = this.inputsOf(linkInterface).list.map(({ file }) => file);
    const hits = new Query(this.run.session, 'exact', names).searchNow(files);
    const exported = groupBy(
      hits.map((hit) => hit.definition).filter((it) => it.visibility === 'exported'),
      (it) => it.name,
    );
    const symbols = entry.symbols.filter(
      ({ name, version }) => !exported.get(name)?.some((it) => hasVersion(it, version)),
    );
    return { ...entry, symbols };
  }

  private inputsOf({ files, libraries, directories }: LinkInterface): Inputs {
    const declared = unique(directories).map((path) => ({ path, rule: '-L' }));
    const inputs = new Inputs(this.run, [...declared, ...systemDirectories(this.run)]);
    for (const path of unique(files)) inputs.addPath(path, everythingAs('lend'));
    for (const name of unique(libraries)) inputs.addLibrary(name, everythingAs('lend'));
    return inputs;
  }
}
