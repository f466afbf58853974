import { groupBy, memo, once, reachable } from '../support/collections';
import { isFile, realPath } from '../support/paths';
import {
  isLinkedTarget,
  PLAIN_LINKS,
  type LinkTraits,
  UNKNOWN_DECLARATION,
  type BuildGraph,
  type BuildTarget,
  type Declaration,
  type FoundPackages,
} from './build-system';
import { Headers } from './headers';
import { emptyInterface, type LinkInterface } from './link-interface';
import { SourceText } from './source-text';
import type { Target } from './types';

/** The languages whose compilers link a runtime that no build file names. */
const LANGUAGES: [source: RegExp, name: string][] = [
  [/\.cu$/, 'CUDA'],
  [/\.hip$/, 'HIP'],
  [/\.[fF](?:or|pp|90|95|03|08)?$/, 'Fortran'],
  [/\.mm?$/, 'Objective-C'],
  [/\.d$/, 'D'],
  [/\.rs$/, 'Rust'],
  [/\.swift$/, 'Swift'],
];

/** A tree's records. Where one is damaged, the user is warned and the answer is null. */
interface Records {
  readonly root: string;
  ask<T>(question: (graph: BuildGraph) => T | null): T | null;
}

/** The targets of one build tree and what they declare, whichever build system wrote it. It never throws. */
export class TargetGraph {
  private readonly declarations = new Map<BuildTarget, Declaration>();
  private readonly direct = new Map<BuildTarget, BuildTarget[]>();
  private readonly closures = new Map<BuildTarget, Set<BuildTarget>>();
  private readonly sources = new Map<BuildTarget, string[]>();
  private readonly compiled = new Map<BuildTarget, boolean>();
  private readonly built = new Map<BuildTarget, boolean>();
  readonly headers = new Headers(this);
  readonly sourceText = new SourceText(this);

  constructor(private readonly records: Records) {}

  get root(): string {
    return this.records.root;
  }

  get traits(): LinkTraits {
    return this.records.ask((graph) => graph.traits ?? null) ?? PLAIN_LINKS;
  }

  readonly mayBeEdited = once(() => this.records.ask((graph) => graph.mayBeEdited?.() ?? null) ?? false);

  /** Those that have code. Interface targets are reached through the declarations, or listed by `withInterfaces`. */
  readonly targets = once(() => this.records.ask((graph) => graph.targets()) ?? []);

  readonly withInterfaces = once(() => [
    ...this.targets(),
    ...(this.records.ask((graph) => graph.interfaceTargets?.() ?? null) ?? []),
  ]);

  declarationOf(target: BuildTarget): Declaration {
    return memo(this.declarations, target, this.readDeclaration);
  }

  private readonly readDeclaration = (target: BuildTarget): Declaration =>
    this.records.ask((graph) => graph.declarationOf(target)) ?? UNKNOWN_DECLARATION;

  /** A target and all that it declares, at any depth. */
  closureOf(target: BuildTarget): Set<BuildTarget> {
    const dependenciesOf = (it: BuildTarget): BuildTarget[] =>
      memo(this.direct, it, () => this.declarationOf(it).dependencies.map((dependency) => dependency.target));
    return memo(this.closures, target, () => reachable([target], dependenciesOf));
  }

  /** The other libraries that some targets declare. */
  outsideOf(targets: Iterable<BuildTarget>): LinkInterface {
    const all = [...targets]
      .map((target) => this.declarationOf(target).outside)
      .filter((it) => it.files.length + it.libraries.length + it.directories.length + it.undecided.length > 0);
    if (all.length === 0) return emptyInterface();
    const joined = (key: keyof LinkInterface): string[] => [...new Set(all.flatMap((outside) => outside[key]))];
    return {
      ...emptyInterface(),
      files: joined('files'),
      libraries: joined('libraries'),
      directories: joined('directories'),
      undecided: joined('undecided'),
    };
  }

  /** The files that hold its code: its output, or an object library's objects. */
  filesOf(target: BuildTarget): string[] {
    return target.output === null ? target.objects() : [target.output];
  }

  isBuilt(target: BuildTarget): boolean {
    return memo(this.built, target, () => this.filesOf(target).every(isFile));
  }

  isCompiled(target: BuildTarget): boolean {
    return memo(this.compiled, target, () => target.objects().length > 0 && target.objects().every(isFile));
  }

  /** Whether a path is the output of one of its targets. */
  writes(path: string): boolean {
    return this.outputs().has(path) || this.outputs().has(realPath(path));
  }

  directUsersOf(target: BuildTarget): BuildTarget[] {
    return this.byDependency().get(target) ?? [];
  }

  /** The programs and shared libraries that declare a target, at any depth. */
  linkedUsersOf(target: BuildTarget): BuildTarget[] {
    return [...reachable([target], (it) => this.directUsersOf(it))].filter((it) => it !== target && isLinkedTarget(it));
  }

  /** The runtimes that its compilers would link, other than those of C and C++. */
  implicitRuntimesOf(target: BuildTarget): string[] {
    const used = LANGUAGES.filter(([pattern]) => this.sourcesOf(target).some((source) => pattern.test(source)));
    return used.map(([, name]) => `the ${name} runtime`);
  }

  objectLibraryOf(object: string): BuildTarget | null {
    return this.objectLibraries().get(object) ?? null;
  }

  /** The targets whose outputs hold an object library's objects. */
  containersOf(target: BuildTarget): BuildTarget[] {
    return (this.byObject().get(target.objects()[0] ?? '') ?? []).map((entry) => entry.target);
  }

  listedHeadersOf(target: BuildTarget): string[] {
    return this.records.ask((graph) => graph.headersOf(target)) ?? [];
  }

  sourcesOf(target: BuildTarget): string[] {
    return memo(this.sources, target, () => this.records.ask(() => target.sources()) ?? []);
  }

  /** The source and the headers that an object was compiled from. */
  inputsOf(object: string): string[] {
    return this.records.ask((graph) => graph.inputsOf(object)) ?? [];
  }

  buildCommand(target: BuildTarget): string[] {
    return this.records.ask((graph) => graph.buildCommand(target)) ?? [];
  }

  readonly foundDirectories = once(() => this.askFound((found) => found.directories()) ?? []);

  /** The name under which one of the project's find modules imports a library. */
  importedAs(path: string): Target | null {
    return this.askFound((found) => found.targetOf(path));
  }

  /** What linking an imported target brings. */
  importedInterface({ name }: Target): LinkInterface {
    return this.askFound((found) => found.interfaceOf([name])) ?? emptyInterface();
  }

  private askFound<T>(question: (found: FoundPackages) => T | null): T | null {
    return this.records.ask(({ found }) => found && question(found));
  }

  private readonly objectLibraries = once(() => {
    const libraries = this.targets().filter(({ kind }) => kind === 'objects');
    return new Map(libraries.flatMap((target) => target.objects().map((object) => [object, target] as const)));
  });

  private readonly outputs = once(() => new Set(this.targets().map(({ output }) => output)));

  private readonly byDependency = once(() => {
    const users = new Map<BuildTarget, BuildTarget[]>();
    for (const user of this.withInterfaces())
      for (const { target } of this.declarationOf(user).dependencies)
        memo(users, target, (): BuildTarget[] => []).push(user);
    return users;
  });

  private readonly byObject = once(() => {
    const outputs = this.targets().filter(({ output }) => output !== null);
    const entries = outputs.flatMap((target) => target.objects().map((object) => ({ object, target })));
    return groupBy(entries, ({ object }) => object);
  });
}
