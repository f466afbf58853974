// Chooses the dependencies to add to a build graph, for all its faults together. One lost edge breaks every target
// above it, and each of them asks for something else: we look for the few edges that give them all what they need.
// The `#include` lines tell which of several such edges the authors meant.

import { isCheckedByItself } from '../linker/declared';
import { append, compareText, groupBy, memo, reachable, unique } from '../support/collections';
import { realPath } from '../support/paths';
import type { BuildTarget } from '../targets/build-system';
import type { TargetGraph } from '../targets/graph';
import type { Addition, LinkScope, Targets } from '../targets/types';

/** A target of the tree, or the real path of a library from outside. */
export type Linkable = BuildTarget | string;

/** That a target's code uses a library which it does not link. */
export interface Requirement {
  user: BuildTarget;
  library: Addition;
  /** Those that would do, starting with the library itself. */
  providers: [Linkable, ...Linkable[]];
}

export interface Edge {
  from: BuildTarget;
  to: Linkable;
  /** How an edit names it. */
  library: Addition;
  scope: LinkScope;
  meets: Requirement[];
}

interface Option extends Omit<Edge, 'scope'> {
  /** How well the `#include` lines bear it out. */
  support: number;
}

export class EdgePlanner {
  readonly edges: Edge[] = [];
  private readonly planned = new Map<BuildTarget, BuildTarget[]>();
  private readonly exposed = new Map<BuildTarget, Set<BuildTarget>>();
  private readonly handedOn = new Map<BuildTarget, BuildTarget[]>();
  private readonly linked = new Map<BuildTarget, Set<BuildTarget>>();
  private readonly undeclared = new Map<BuildTarget, BuildTarget[]>();
  private readonly imported = new Map<string, Set<Linkable>>();

  constructor(
    private readonly targets: Targets,
    private readonly graph: TargetGraph,
  ) {}

  /** Adds edges until each requirement is met. It returns those that no edge can meet without closing a cycle. */
  plan(requirements: Requirement[]): Requirement[] {
    const open = new Set(requirements);
    const queue = this.optionsFor(requirements).sort((a, b) => compareOptions(b, a));
    for (let option = queue.pop(); option; option = queue.pop()) {
      const meets = option.meets.filter((it) => open.has(it));
      if (meets.length === 0 || this.closesCycle(option)) continue;
      if (meets.length < option.meets.length) {
        const lesser = { ...option, meets };
        queue.splice(queue.findLastIndex((other) => compareOptions(other, lesser) >= 0) + 1, 0, lesser);
        continue;
      }
      meets.forEach((it) => open.delete(it));
      this.add(option);
    }
    return [...open];
  }

  /** Whether the build files say already what the requirement asks for, and the tree has only not been built since. */
  isDeclared({ user, providers: [provider] }: Requirement): boolean {
    return typeof provider !== 'string' && this.graph.mayBeEdited() && this.linkedBy(user).has(provider);
  }

  /** Some targets and all that they would declare, at any depth, once the edges are added. */
  closureOf(targets: BuildTarget[]): Set<BuildTarget> {
    const closure = new Set<BuildTarget>();
    const enter = (start: BuildTarget): void => {
      if (!closure.has(start)) this.graph.closureOf(start).forEach((it) => closure.add(it));
    };
    targets.forEach(enter);
    closure.forEach((member) => this.planned.get(member)?.forEach(enter));
    return closure;
  }

  /** What linking something puts on the link line. */
  broughtBy({ to, library }: Pick<Edge, 'to' | 'library'>): Set<Linkable> {
    if (typeof to !== 'string') return this.exposedBy(to);
    return memo(this.imported, to, () => {
      const declared = library.target ? this.graph.importedInterface(library.target).files : [];
      return new Set([to, ...declared.map(realPath)]);
    });
  }

  private add({ from, to, library, meets }: Option): void {
    const scope =
      from.kind === 'interface' ? 'INTERFACE' : meets.some(({ user }) => user !== from) ? 'PUBLIC' : 'PRIVATE';
    this.edges.push({ from, to, library, scope, meets });
    if (typeof to !== 'string') memo(this.planned, from, (): BuildTarget[] => []).push(to);
  }

  private optionsFor(requirements: Requirement[]): Option[] {
    const byUser = groupBy(requirements, ({ user }) => user);
    const offered = new Map<BuildTarget, Option[]>();
    for (const [user, own] of byUser) {
      const optionsAt = (from: BuildTarget): Option[] =>
        memo(offered, from, () => this.optionsOf(from, byUser.get(from) ?? []));
      for (const option of this.placesFor(user).flatMap(optionsAt)) {
        const brought = this.broughtBy(option);
        append(
          option.meets,
          own.filter(({ providers }) => providers.some((provider) => brought.has(provider))),
        );
      }
    }
    const options = [...offered.values()].flat().filter(({ meets }) => meets.length > 0);
    return options.map((option) => ({ ...option, support: this.supportOf(option) }));
  }

  /** The targets whose dependencies reach a user's link. */
  private placesFor(user: BuildTarget): BuildTarget[] {
    // An object library that is taken in by its objects alone hands nothing on.
    const passesOn = (it: BuildTarget): boolean =>
      it.kind === 'static' ||
      (this.graph.traits.hasPublicLinks && (it.kind !== 'objects' || isCheckedByItself(this.graph, it)));
    return unique([user, ...[...this.linkedBy(user)].filter(passesOn)]);
  }

  /** A target gets only what it has use for itself: a provider of its own symbols, or the owner of a header. */
  private optionsOf(from: BuildTarget, own: Requirement[]): Option[] {
    const direct = new Map(own.map(({ providers: [to], library }) => [to, library]));
    const owners = new Set<Linkable>(this.undeclaredIncludesOf(from));
    // A static and a shared variant own the same headers, which then tell nothing against the one that ranks first.
    const twins = new Set(own.flatMap(({ providers }) => (owners.has(providers[0]) ? providers : [])));
    const included = this.undeclaredIncludesOf(from).filter(
      (to) => !direct.has(to) && !twins.has(to) && to.kind !== 'objects',
    );
    return [
      ...[...direct].map(([to, library]): Option => ({ from, to, library, meets: [], support: 0 })),
      ...included.map((to): Option => ({ from, to, library: additionOf(to), meets: [], support: 0 })),
    ];
  }

  private undeclaredIncludesOf(target: BuildTarget): BuildTarget[] {
    return memo(this.undeclared, target, () =>
      [...this.graph.headers.includedBy(target).all].filter(
        (owner) => !this.linkedBy(target).has(owner) && owner !== target,
      ),
    );
  }

  /** The number of undeclared includes that an edge would make good, in its target and in those that it mends. */
  private supportOf(option: Option): number {
    const brought = this.broughtBy(option);
    const mended = (target: BuildTarget): number =>
      this.undeclaredIncludesOf(target).filter((it) => brought.has(it)).length;
    const own = mended(option.from);
    const others = unique(option.meets.map(({ user }) => user)).filter((user) => user !== option.from);
    return own === 0 ? 0 : others.reduce((sum, user) => sum + mended(user), own);
  }

  /** A target, and what it hands on. */
  private exposedBy(target: BuildTarget): Set<BuildTarget> {
    return memo(this.exposed, target, () => reachable([target], (it) => this.handedOnBy(it)));
  }

  /** A library without a link of its own hands on everything. */
  private handedOnBy(target: BuildTarget): BuildTarget[] {
    return memo(this.handedOn, target, () => this.declaredBy(target, target.kind === 'shared' ? 'PRIVATE' : null));
  }

  private linkedBy(user: BuildTarget): Set<BuildTarget> {
    const own = (): BuildTarget[] => this.declaredBy(user, user.kind === 'interface' ? null : 'INTERFACE');
    return memo(this.linked, user, () => reachable(own(), (it) => this.handedOnBy(it)));
  }

  private declaredBy(user: BuildTarget, except: LinkScope | null): BuildTarget[] {
    const { dependencies } = this.graph.declarationOf(user);
    return dependencies.filter(({ scope }) => scope !== except).map(({ target }) => target);
  }

  /** CMake takes a cycle of static libraries, but we close one only where a symbol calls for that very edge. */
  private closesCycle({ from, to, meets }: Option): boolean {
    if (typeof to === 'string') return false;
    if (this.targets.cycle(from, to) !== null) return true;
    const below = this.closureOf([to]);
    if (!below.has(from)) return false;
    const isDirect = meets.some(({ user, providers }) => user === from && providers[0] === to);
    const isLinked = (it: BuildTarget): boolean => it.kind !== 'static' && it.kind !== 'interface';
    return (
      !isDirect ||
      !this.graph.traits.takesStaticCycles ||
      [...below].some((it) => isLinked(it) && this.closureOf([it]).has(from))
    );
  }
}

function additionOf(target: BuildTarget): Addition {
  const path = target.output ?? target.name;
  return { path, target, flag: path };
}

/** The better one first: it meets more, or the includes bear it out better, or its target is itself at fault. */
function compareOptions(a: Option, b: Option): number {
  const isAtFault = ({ from, meets }: Option): number => Number(meets.some(({ user }) => user === from));
  const nameOf = ({ to }: Option): string => (typeof to === 'string' ? to : to.name);
  return (
    b.meets.length - a.meets.length ||
    b.support - a.support ||
    isAtFault(b) - isAtFault(a) ||
    compareText(a.from.name, b.from.name) ||
    compareText(nameOf(a), nameOf(b))
  );
}
