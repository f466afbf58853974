/** From the libraries that each file lacks to the edits of the build files, planned together. */
import type { SymbolNeed, Remedy } from '../diagnose/remedies';
import type { LoadScope } from '../loader';
import type { Edit, Fix } from '../model/report';
import type { Run } from '../run';
import { append, concatenated, groupBy, memo, unique, uniqueBy } from '../support/collections';
import { realPath } from '../support/paths';
import { isBuildTarget, type BuildTarget } from '../targets/build-system';
import type { TargetGraph } from '../targets/graph';
import { namesLibrary } from '../targets/link-line';
import type { Addition } from '../targets/types';
import { withoutDuplicates } from './duplicates';
import { EdgePlanner, type Linkable, type Edge, type Requirement } from './edges';

/** One of a file's symbols, and what the code that uses it requires. */
interface SymbolUse {
  remedy: Remedy;
  need: SymbolNeed;
  requirement: Requirement;
}

const DECLARED = 'The build files declare this already: build again.';
const CYCLIC = 'With the other fixes, declaring this would close a cycle. Move the shared code into a third library.';

/** A file gets one fix for each target that has to change for it. The fixes for one target share its edit. */
export function planFixes(run: Run, all: Remedy[], scopes: LoadScope[] = []): Fix[] {
  const { safe: remedies, advice } = withoutDuplicates(run, all, scopes);
  const planned = new Map<Remedy, Fix[]>();
  for (const [graph, own] of groupBy(remedies, ({ referrer }) => referrer.graph))
    if (graph) for (const [remedy, fixes] of new TreePlan(run, graph, own).fixes()) planned.set(remedy, fixes);
  const fixes = remedies.flatMap(
    (remedy) => planned.get(remedy) ?? toFix(remedy, remedy.referrer.target, null, remedy.symbols),
  );
  return [...fixes, ...advice];
}

function toFix(
  remedy: Remedy,
  target: { name: string } | null,
  edit: Edit | null,
  symbols: string[],
  why?: string,
): Fix {
  const notes = [why, remedy.note, edit || why ? null : remedy.noteOnFlags].filter(Boolean);
  return {
    artifact: remedy.referrer.holder,
    target: target?.name ?? null,
    add: remedy.libraries.map(({ path, target }) => ({ path, target: target?.name ?? null })),
    flags: remedy.libraries.map(({ flag }) => flag),
    edit,
    symbols,
    note: notes.length > 0 ? notes.join(' ') : null,
  };
}

/** The other targets that would meet all that an edge does. */
function alternativesTo({ to, meets }: Edge): string[] {
  const common = meets[0]?.providers.filter(
    (it) => it !== to && meets.every(({ providers }) => providers.includes(it)),
  );
  return common?.flatMap((it) => (typeof it === 'string' ? [] : it.name)) ?? [];
}

class TreePlan {
  private readonly planner: EdgePlanner;
  private readonly requirements = new Map<BuildTarget, Map<Linkable, Requirement>>();

  constructor(
    private readonly run: Run,
    private readonly graph: TargetGraph,
    private readonly remedies: Remedy[],
  ) {
    this.planner = new EdgePlanner(run.targets, graph);
  }

  fixes(): Map<Remedy, Fix[]> {
    const uses = this.planUses();
    const edgeFor = new Map(this.planner.edges.flatMap((edge) => edge.meets.map((it) => [it, edge] as const)));
    const byRemedy = groupBy(uses, ({ remedy }) => remedy);
    const additions = new Map<BuildTarget, Addition[]>();
    const addTo = (target: BuildTarget): Addition[] => memo(additions, target, (): Addition[] => []);
    for (const edge of this.planner.edges)
      addTo(edge.from).push({ ...edge.library, scope: edge.scope, alternatives: alternativesTo(edge) });
    for (const [remedy, own] of byRemedy) {
      const edges = unique(own.map(({ requirement }) => edgeFor.get(requirement))).filter((it) => it !== undefined);
      const [first] = edges;
      const isWhole = own.every(({ requirement }) => edgeFor.has(requirement));
      if (first && isWhole)
        append(
          addTo(first.from),
          this.leftOut(remedy, edges).map((it) => ({ ...it, scope: first.scope })),
        );
    }

    const edits = new Map<BuildTarget, Edit | null>();
    const editOf = (target: BuildTarget): Edit | null =>
      memo(edits, target, () =>
        this.run.targets.edit(
          target,
          uniqueBy(addTo(target), (it) => it.target ?? it.path),
        ),
      );
    const fixesOf = (remedy: Remedy, own: SymbolUse[]): Fix[] =>
      [...groupBy(own, ({ requirement }) => edgeFor.get(requirement)?.from ?? requirement)].map(([place, same]) => {
        const symbols = unique(same.map(({ need }) => need.symbol));
        if (!('user' in place)) return toFix(remedy, place, editOf(place), symbols);
        return toFix(remedy, place.user, null, symbols, this.planner.isDeclared(place) ? DECLARED : CYCLIC);
      });
    return new Map([...byRemedy].map(([remedy, own]) => [remedy, fixesOf(remedy, own)]));
  }

  /** Where an archive cannot declare what it uses, the file that holds it has to. */
  private planUses(): SymbolUse[] {
    const usesOf = (remedy: Remedy, need: SymbolNeed): SymbolUse[] =>
      need.users.map((user) => ({ remedy, need, requirement: this.requirementOf(user, need) }));
    const uses = concatenated(
      this.remedies.map((remedy) => concatenated(remedy.needs.map((need) => usesOf(remedy, need)))),
    );
    const plan = (all: SymbolUse[]): Requirement[] =>
      this.planner.plan(unique(all.map(({ requirement }) => requirement)).filter((it) => !this.planner.isDeclared(it)));
    const unmet = new Set(plan(uses));
    const moved = uses.map((use) => {
      const { target } = use.remedy.referrer;
      const canMove = unmet.has(use.requirement) && isBuildTarget(target) && target !== use.requirement.user;
      return canMove ? { ...use, requirement: this.requirementOf(target, use.need) } : use;
    });
    const met = new Set(this.planner.edges.flatMap(({ meets }) => meets));
    plan(moved.filter((use, index) => use !== uses[index] && !met.has(use.requirement)));
    return moved;
  }

  private requirementOf(user: BuildTarget, { library, alternatives }: SymbolNeed): Requirement {
    const provider = this.dependencyOf(library);
    const known = memo(this.requirements, user, () => new Map<Linkable, Requirement>());
    const requirement = memo(known, provider, (): Requirement => ({
      user,
      library,
      providers: [provider, ...alternatives],
    }));
    // Another library will do only if it has every symbol that is wanted of this one.
    if (requirement.providers.length > 1)
      requirement.providers = [provider, ...alternatives.filter((it) => requirement.providers.includes(it))];
    return requirement;
  }

  private readonly realPaths = new Map<string, string>();

  private dependencyOf({ path, target }: Addition): Linkable {
    return isBuildTarget(target) && target.tree === this.graph.root
      ? target
      : memo(this.realPaths, path, () => realPath(path));
  }

  /** The libraries that the added ones need in turn, and that none of them declares. */
  private leftOut({ libraries, needs }: Remedy, edges: Edge[]): Addition[] {
    const asked = new Set(needs.map(({ library }) => this.dependencyOf(library)));
    const rest = libraries.filter((library) => !asked.has(this.dependencyOf(library)));
    if (rest.length === 0) return [];
    // An edge may lead to another provider than the one that was asked for, whose own needs then do not arise.
    const roots = [...edges.map(({ from }) => from), ...[...asked].filter((it) => typeof it !== 'string')];
    const closure = this.planner.closureOf(roots);
    const outside = this.graph.outsideOf(closure);
    const planned = this.planner.edges.filter(({ from, to }) => typeof to === 'string' && closure.has(from));
    const declared = new Set<Linkable>([
      ...closure,
      ...outside.files.map(realPath),
      ...planned.flatMap((it) => [...this.planner.broughtBy(it)]),
    ]);
    const flags = [
      outside,
      ...planned.flatMap(({ library: { target } }) => (target ? this.graph.importedInterface(target) : [])),
    ].flatMap(({ libraries }) => libraries.map((name) => `-l${name}`));
    const left: Addition[] = [];
    // The libraries are in link order, so each comes before those that it declares.
    for (const library of rest) {
      const dependency = this.dependencyOf(library);
      if (declared.has(dependency) || flags.some((flag) => namesLibrary(flag, library.path))) continue;
      left.push(library);
      const brought =
        typeof dependency === 'string'
          ? this.planner.broughtBy({ to: dependency, library })
          : this.graph.closureOf(dependency);
      brought.forEach((it) => declared.add(it));
    }
    return left;
  }
}
