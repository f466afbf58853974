/** Checks a build tree's static and object libraries against what their targets declare. */
import { basename } from 'node:path';
import { toolchainOfRegistration } from '../device';
import type { UnresolvedSymbol } from '../model/unresolved';
import type { Imports, UnmetUse } from '../native/generated';
import { isLinked, isRefusal, type FileId, type Located, type Refusal, type StaticFile } from '../native/types';
import type { Run } from '../run';
import { append, memo, once, unique } from '../support/collections';
import { versionedName } from '../support/symbol-versions';
import type { BuildTarget } from '../targets/build-system';
import type { TargetGraph } from '../targets/graph';
import { addLinkFlags, emptyInterface, type LinkInterface } from '../targets/link-interface';
import { withoutCallbacks } from './callbacks';
import { withoutDoubtful, type TargetResults } from './doubts';
import { Lenders } from './lenders';
import { ALWAYS_DEFINED } from './runtime';
import type { Unit } from './unit';

/** Calls that a compiler flag inserts. The same flag links their runtime. */
const INSTRUMENTATION =
  /^(?:__(?:[atml]|ub|hwa|df)san_|__sanitizer_|__sancov_|__gcov_|__llvm_(?:profile|gcov)_|llvm_gc(?:da|ov)_|GOMP_|GOACC_|__kmpc_|omp_|_?mcount$|__fentry__$)/;

/** What a unit may count on, and why that may not be all. */
export interface DeclaredLibraries extends Required<Pick<Unit, 'files' | 'optionalLibraries' | 'libraryDirs'>> {
  doubts: string[];
  /** False if it may link other targets of the tree too. */
  isComplete: boolean;
}

const declaredByTarget = new WeakMap<BuildTarget, DeclaredLibraries>();

export function declaredLibraries(graph: TargetGraph, target: BuildTarget): DeclaredLibraries {
  return memo(declaredByTarget, target, () => gatherDeclared(graph, target));
}

function gatherDeclared(graph: TargetGraph, target: BuildTarget): DeclaredLibraries {
  const closure = [...graph.closureOf(target)];
  const declared = graph.outsideOf(closure);
  const undecided = [...declared.undecided, ...graph.implicitRuntimesOf(target)];
  const ofUser = undecided.length > 0 ? outsideOfUser(graph, target) : emptyInterface();
  const own: string[] = [];
  const unbuilt: BuildTarget[] = [];
  closure.forEach((it) => {
    if (it === target || it.kind === 'executable') return;
    if (graph.isBuilt(it)) append(own, graph.filesOf(it));
    else if (graph.isCompiled(it)) append(own, it.objects());
    else unbuilt.push(it);
  });
  return {
    files: unique([...own, ...declared.files, ...ofUser.files]).map((path) => ({ path, isCheckedApart: true })),
    optionalLibraries: unique([...declared.libraries, ...ofUser.libraries]),
    libraryDirs: unique([...declared.directories, ...ofUser.directories]),
    doubts: [...undecided, ...unbuilt.map(({ name }) => `the unbuilt ${name}`)],
    isComplete: closure.every((it) => graph.declarationOf(it).isComplete),
  };
}

/** Whatever a static library declares is on the link line of each of its users. */
function outsideOfUser(graph: TargetGraph, target: BuildTarget): LinkInterface {
  const outside = emptyInterface();
  addLinkFlags(outside, graph.linkedUsersOf(target)[0]?.linkWords() ?? []);
  return { ...outside, files: outside.files.filter((path) => !graph.writes(path)) };
}

/** An object library that others take in by its objects, and do not link, is a part of them and is checked there. */
export function isCheckedByItself(graph: TargetGraph, target: BuildTarget): boolean {
  if (target.kind !== 'objects') return target.kind === 'static';
  const links = (user: BuildTarget): boolean =>
    graph.declarationOf(user).dependencies.some((it) => it.target === target && !it.isInferred);
  return graph.containersOf(target).every(links);
}

/** The sweep reports those that cannot be read. */
export function openStatics(run: Run, paths: string[]): Located<StaticFile>[] {
  return paths.flatMap((path) => {
    const file = run.files.open(path);
    return isRefusal(file) || isLinked(file) ? [] : [{ path, file }];
  });
}

/** Reads on other threads what each file leaves undefined. The answers are kept for the check. */
export async function readImports(
  run: Run,
  files: StaticFile[],
): Promise<Map<StaticFile, Imports | Refusal | undefined>> {
  const answers = await run.session.callForEach(
    'readImports',
    files.map(({ id }) => id),
    null,
  );
  return new Map(files.map((file, index) => [file, answers[index]]));
}

/** One result for each of the targets whose files are for this machine. */
export async function checkDeclared(run: Run, graph: TargetGraph, targets: BuildTarget[]): Promise<TargetResults[]> {
  const declared = targets.map((target) => ({
    target,
    own: openStatics(run, graph.filesOf(target)),
    ...declaredLibraries(graph, target),
  }));
  const imports = await readImports(
    run,
    declared.flatMap(({ own }) => own.map(({ file }) => file)),
  );
  const importsOf = ({ file }: Located<StaticFile>): Imports | Refusal | undefined => imports.get(file);
  const isForeign = (it: Imports | Refusal | undefined): boolean => isRefusal(it) && it.code === 'unsupported';
  const shared = new Lenders(run);
  const units = declared
    .filter(({ own }) => own.length > 0 && !own.map(importsOf).some(isForeign))
    .map((unit) => {
      const runtimes = unit.own.map(importsOf).map((it) => (it && !isRefusal(it) ? it.cxxRuntime : null));
      const { lenders, unfound } = shared.of(unit, runtimes.includes('c++') ? 'c++' : (runtimes.find(Boolean) ?? null));
      const all = [...unit.own.map(({ path, file }) => ({ id: file.id, path })), ...lenders];
      return { ...unit, lenders: all, ids: all.map(({ id }) => id), doubts: [...unit.doubts, ...unfound] };
    });
  const questions = units.flatMap(({ own, ids }) => own.map(({ file }): [FileId, FileId[]] => [file.id, ids]));
  const answers = (
    await run.session.callForEach('findUnmetUses', questions, ALWAYS_DEFINED, { progress: null })
  ).values();

  const results = units.map(({ target, own, lenders, doubts, isComplete }): TargetResults => {
    const result: TargetResults = {
      target,
      files: own,
      doubts,
      isComplete,
      faults: [],
      unresolved: [],
      errors: [],
      taken: [],
    };
    const scope = once(() => unique(lenders.map(({ path }) => path)));
    for (const { path } of own) {
      const uses = answers.next().value ?? [];
      if (isRefusal(uses)) result.errors.push({ path, code: uses.code, message: uses.message });
      const symbols =
        isRefusal(uses) || uses.length === 0 ? [] : toSymbols(run, path, ownUses(run, graph, target, uses));
      const entry = { rule: 'undeclared-dependency', artifact: path, holder: path, intoSharedLibrary: false } as const;
      if (symbols.length > 0) result.unresolved.push({ ...entry, libc: shared.libc, scope: scope(), symbols });
    }
    return result;
  });
  return withoutDoubtful(run, graph, await withoutCallbacks(run, graph, results));
}

/** Leaves out what the toolchain supplies, and the uses of the object libraries in an archive that are checked apart. */
function ownUses(run: Run, graph: TargetGraph, target: BuildTarget, uses: UnmetUse[]): UnmetUse[] {
  const parts = graph.declarationOf(target).dependencies.map((it) => it.target);
  const apart = parts.filter((it) => it.kind === 'objects' && isCheckedByItself(graph, it));
  const foreign = new Set(apart.flatMap((it) => it.objects()).map((object) => basename(object)));
  for (const object of foreign.size > 0 ? target.objects() : [])
    if (run.targets.targetOf(object) === target) foreign.delete(basename(object));
  const isSupplied = (name: string): boolean => INSTRUMENTATION.test(name) || toolchainOfRegistration(name) !== null;
  const isForeign = (member: string | null): boolean =>
    foreign.size > 0 && member !== null && foreign.has(basename(member));
  return uses.filter(({ name, member }) => !isSupplied(name) && !isForeign(member));
}

function toSymbols(run: Run, path: string, uses: UnmetUse[]): UnresolvedSymbol[] {
  const target = run.targets.targetOf(path)?.name ?? null;
  const symbols = new Map<string, UnresolvedSymbol>();
  uses.forEach((use) => {
    const { name, version, hidden, member } = use;
    const source = use.mayHaveLine ? undefined : null;
    const symbol = memo(symbols, versionedName(use), (): UnresolvedSymbol => ({
      name,
      version,
      hidden,
      referencedBy: [],
    }));
    symbol.referencedBy.push({ path, member, function: use.function, target, source });
  });
  return [...symbols.values()];
}
