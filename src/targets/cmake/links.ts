// What a CMake target declares has two sources. The project's code gives the direct edges, their keywords, the
// INTERFACE libraries and everything from outside, but following it leaves some branches undecided. The generated
// files give all that a target is built after, which is certain but flattened. Each corrects the other.

import { resolve } from 'node:path';
import { groupBy, memo, once, reachable, unique, uniqueBy } from '../../support/collections';
import { isFile, readTextOrNull } from '../../support/paths';
import type { Attempt, Declaration, Dependency, FoundPackages } from '../build-system';
import { HEADER_NAME } from '../link-line';
import type { DeclaredTarget, DeclaredLink } from './declarations';
import { evaluateExpressions, type Consumer } from './generator-expressions';
import { couldBe, isKnown, splitList, splitLists, unknown } from './language/scope';
import type { CMakeTarget, Project } from './project';
import type { Sources } from './sources';

/** What the code says of one target. */
interface Written {
  dependencies: (Dependency & { target: CMakeTarget })[];
  /** The targets of those. */
  linked: CMakeTarget[];
  /** The items that are no target of the tree. */
  others: string[];
}

export class Links {
  private readonly written = new Map<CMakeTarget, Written>();
  private readonly prerequisites = new Map<CMakeTarget, CMakeTarget[]>();
  private readonly earlier = new Map<CMakeTarget, Set<CMakeTarget>>();

  constructor(
    private readonly project: Project,
    private readonly sources: Sources,
    private readonly found: FoundPackages,
    private readonly attempt: Attempt,
  ) {}

  /** One for each configuration. No generated file lists them. */
  readonly interfaceTargets = once((): CMakeTarget[] => {
    const declared = [...(this.code()?.targets ?? [])];
    const names = declared.filter(([name, it]) => it.type === 'INTERFACE' && !it.imported && isKnown(name));
    const none = (): string[] => [];
    const empty = { kind: 'interface', output: null, objects: none, sources: none, linkWords: none } as const;
    return uniqueBy(this.project.targets(), (it) => it.configuration).flatMap(({ tree, configuration }) =>
      names.map(([name]) => ({ ...empty, name, tree, configuration, directory: tree })),
    );
  });

  declarationOf(target: CMakeTarget): Declaration {
    const { dependencies, others } = this.writtenFor(target);
    const outside = this.found.interfaceOf(others);
    if (!this.declared(target)?.call) outside.undecided.push(`what the CMake code links to ${target.name}`);
    const inferred = this.unexplainedPrerequisites(target).map((it): Dependency => ({
      target: it,
      scope: 'PRIVATE',
      isInferred: true,
    }));
    const isComplete = outside.undecided.length === 0 || this.isOrderComplete();
    return { dependencies: [...dependencies, ...inferred], outside, isComplete };
  }

  /** A wrapper may take headers and pass them to no CMake command, so any word of its call may be one. */
  headersOf(target: CMakeTarget): string[] {
    const declared = this.declared(target);
    const words = splitLists(declared?.words ?? []).map((word) => word.replace(/^\$<BUILD_INTERFACE:(.*)>$/, '$1'));
    const headers = words.filter((word) => HEADER_NAME.test(word) && isKnown(word));
    const places = (word: string): string[] =>
      [declared?.directory ?? '/', target.directory].map((it) => resolve(it, word));
    return unique(headers).flatMap((word) => places(word).find(isFile) ?? []);
  }

  private readonly code = once(() => this.attempt(() => this.sources.declarations()));

  private declared({ name }: CMakeTarget): DeclaredTarget | undefined {
    return this.code()?.targets.get(name);
  }

  private readonly byName = once(() =>
    groupBy([...this.project.targets(), ...this.interfaceTargets()], (it) => it.name),
  );

  private named(item: string, { configuration }: CMakeTarget): CMakeTarget | undefined {
    const name = this.code()?.aliases.get(item) ?? item;
    return this.byName()
      .get(name)
      ?.find((it) => it.configuration === configuration);
  }

  /** Links to a name that we could not work out may be any target's. */
  private readonly partlyNamed = once(() => [...(this.code()?.targets ?? [])].filter(([name]) => !isKnown(name)));

  private writtenFor(target: CMakeTarget): Written {
    return memo(this.written, target, () => {
      const declared = this.declared(target);
      const perhaps = this.partlyNamed().filter(
        ([name, it]) => couldBe(name, target.name) && !(declared?.call && it.call),
      );
      const doubtful = perhaps.flatMap(([, { links }]) => links.map((link) => ({ ...link, certain: false })));
      const written: Written = { dependencies: [], linked: [], others: [] };
      this.evaluated([...(declared?.links ?? []), ...doubtful], target).forEach(({ item, scope, certain }) => {
        const dependency = this.named(item, target);
        if (!dependency) written.others.push(this.outsideItem(item));
        else if (scope === 'INTERFACE' || (certain && this.isCodeNewer()) || this.mayLink(target, dependency))
          written.dependencies.push({ target: dependency, scope: scope ?? 'PUBLIC' });
      });
      written.linked = written.dependencies.map((edge) => edge.target);
      return written;
    });
  }

  /** A generator expression that holds a list is spread over several items. */
  private evaluated(links: DeclaredLink[], target: CMakeTarget): DeclaredLink[] {
    const consumer: Consumer = {
      configuration: (target.configuration ?? this.sources.cache.get('CMAKE_BUILD_TYPE') ?? '').toUpperCase(),
      isInBuildTree: true,
      filesOf: (name) => (this.named(name, target) ? [] : null),
      propertyOf: () => null,
    };
    const evaluated: DeclaredLink[] = [];
    for (const alike of groupBy(links, ({ scope, certain }) => `${scope} ${certain}`).values()) {
      const items = splitList(evaluateExpressions(alike.map(({ item }) => item).join(';'), consumer));
      const { scope, certain, site } = alike[0] as DeclaredLink;
      items.forEach((item) => evaluated.push({ item, scope, certain, site }));
    }
    return evaluated;
  }

  /** Where a target that the project imports by hand has its file, we do not follow. */
  private outsideItem(item: string): string {
    const name = this.code()?.aliases.get(item) ?? item;
    const declared = this.code()?.targets.get(name);
    return declared?.imported && !name.includes('::') && !this.found.has(name) ? unknown(name) : name;
  }

  /** Within a cycle of static libraries, CMake drops some of the edges from the order. */
  private mayLink(user: CMakeTarget, dependency: CMakeTarget): boolean {
    if (user.kind === 'interface' || dependency.kind === 'interface' || !this.isOrderComplete()) return true;
    if (this.prerequisitesOf(user).includes(dependency)) return true;
    return this.builtBefore(user).has(dependency) || this.builtBefore(dependency).has(user);
  }

  private unexplainedPrerequisites(target: CMakeTarget): CMakeTarget[] {
    const linked = reachable([target], (it) => this.writtenFor(it).linked);
    const rest = this.prerequisitesOf(target).filter((it) => !linked.has(it) && it.kind !== 'executable');
    if (rest.length === 0) return [];
    // `add_dependencies` only orders, but an object library may be named there and have its objects used too.
    const names = [...linked].flatMap((it) => this.declared(it)?.orderedAfter ?? []);
    const ordered = new Set(names.map((name) => this.named(name, target)));
    const hasDoubts = [...linked].some((it) => !this.declared(it)?.call || !this.writtenFor(it).others.every(isKnown));
    return rest.filter((it) => hasDoubts || !ordered.has(it) || it.kind === 'objects');
  }

  private prerequisitesOf(target: CMakeTarget): CMakeTarget[] {
    return memo(this.prerequisites, target, () => this.project.prerequisitesOf(target));
  }

  private builtBefore(target: CMakeTarget): Set<CMakeTarget> {
    return memo(this.earlier, target, () => reachable([target], (it) => this.prerequisitesOf(it)));
  }

  private readonly listfiles = once(() => {
    const modules = `${this.sources.cache.get('CMAKE_ROOT')}/`;
    return this.project.listfiles().filter((file) => !file.startsWith(modules) && /(?:\.cmake|Lists\.txt)$/.test(file));
  });

  /** OPTIMIZE_DEPENDENCIES lets a static library be built without waiting for those that it links. */
  private readonly isOrderComplete = once(
    () =>
      !this.sources.cache.has('CMAKE_OPTIMIZE_DEPENDENCIES') &&
      !this.listfiles().some((file) => readTextOrNull(file)?.includes('OPTIMIZE_DEPENDENCIES')),
  );

  /** Then the generated files cannot refute it. */
  readonly isCodeNewer = once(() => {
    const written = this.listfiles().filter((file) => !file.startsWith(`${this.sources.tree}/`));
    return written.some((file) => this.sources.isEditedSinceConfigure(file));
  });
}
