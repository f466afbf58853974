// CMake's Ninja generators. A link statement's rule tells the kind of target, and its OBJECT_DIR the name. Where
// CMake 4 shortens that to `.o/<hash>`, the name is decoded from the rule's.
// Ninja Multi-Config writes the statements of each configuration to `CMakeFiles/impl-<Config>.ninja`.

import { join } from 'node:path';
import { groupBy, memo, once, unique } from '../../support/collections';
import { namesIn } from '../../support/paths';
import { damaged, type TreePaths } from '../build-file';
import type { Attempt } from '../build-system';
import type { TargetKind } from '../types';
import type { DependencyPath } from '../dependency-path';
import { OBJECT_NAME, shellWords, withAbsolutePaths } from '../link-line';
import { NinjaGraph, lazyDepsLog } from '../ninja/graph';
import { Manifest, type BuildStatement } from '../ninja/manifest';
import { ownerOfPath, type CMakeTarget, type Owner, type Project } from './project';

const LINK_RULE = /^[^_]+_(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY|STATIC_LIBRARY)_LINKER_/;
const SHORT_OBJECT = /(?:^|\/)\.o\/[\da-f]+\/[^/]+$/;
/** Starts the name of the phony statement for which a target's compilations wait. */
const ORDER_PREFIX = 'cmake_object_order_depends_target_';
const KINDS: Record<string, TargetKind> = {
  EXECUTABLE: 'executable',
  SHARED_LIBRARY: 'shared',
  MODULE_LIBRARY: 'module',
  STATIC_LIBRARY: 'static',
};

type Link = Pick<CMakeTarget, 'kind' | 'output' | 'linkWords'>;

const NO_LINK: Link = { kind: 'objects', output: null, linkWords: () => [] };

export function readNinjaProject(paths: TreePaths, cache: Map<string, string>, attempt: Attempt): Project {
  const { root } = paths;
  const depsLog = lazyDepsLog(join(root, '.ninja_deps'), attempt);
  const read = (file: string, configuration: string | null): Configuration => {
    const manifest = new Manifest(root, join(root, file));
    // CMake writes this statement last.
    if (!manifest.statements.some(({ rule }) => rule === 'CLEAN')) throw damaged(manifest.file, 'cut short');
    return new Configuration(new NinjaGraph(manifest, paths, depsLog), paths, configuration);
  };
  if (cache.get('CMAKE_GENERATOR') !== 'Ninja Multi-Config') return read('build.ninja', null);

  const listed = cache.get('CMAKE_CONFIGURATION_TYPES')?.split(';');
  const written = namesIn(join(root, 'CMakeFiles')).flatMap((name) => /^impl-(.+)\.ninja$/.exec(name)?.[1] ?? []);
  const names = written.filter((name) => listed?.includes(name) ?? true);
  const configurations = (names.length > 0 ? names : written).map((name) => ({
    name,
    load: once(() => read(`CMakeFiles/impl-${name}.ninja`, name)),
  }));
  /** A path usually holds its configuration's name, which spares reading the others. */
  const firstAnswer = <T>(path: string, ask: (project: Project) => T | null): T | null => {
    const likely = configurations.filter(({ name }) => path.includes(`/${name}/`));
    for (const { load } of unique([...likely, ...configurations])) {
      const answer = ask(load());
      if (answer !== null) return answer;
    }
    return null;
  };
  const holding = ({ configuration }: CMakeTarget): Project | undefined =>
    configurations.find(({ name }) => name === configuration)?.load();
  return {
    targetOf: (path) => firstAnswer(path, (project) => project.targetOf(path)),
    inputsOf: (object) => firstAnswer(object, (project) => project.inputsOf(object)),
    prerequisitesOf: (target) => holding(target)?.prerequisitesOf(target) ?? [],
    dependencyPath: (start, goal) => holding(goal)?.dependencyPath(start, goal) ?? null,
    targets: () => configurations.flatMap(({ load }) => load().targets()),
    listfiles: () => firstAnswer(root, (project) => project.listfiles()) ?? [],
  };
}

class Configuration implements Project {
  private readonly byName = new Map<string, CMakeTarget>();
  private readonly byOutput = new Map<string, CMakeTarget>();
  private readonly byOrder = new Map<string, CMakeTarget | null>();
  private readonly byLink = new Map<BuildStatement, CMakeTarget>();
  /** Each target's link. An OBJECT library has one of its compilations, which all wait for the same targets. */
  private readonly statements = new Map<string, BuildStatement>();

  constructor(
    private readonly graph: NinjaGraph,
    private readonly paths: TreePaths,
    private readonly configuration: string | null,
  ) {
    for (const statement of graph.manifest.statements) {
      const kind = KINDS[LINK_RULE.exec(statement.rule)?.[1] ?? ''];
      if (kind && !statement.rule.includes('_DEVICE_LINKER_')) this.addLink(statement, kind);
    }
  }

  targets(): CMakeTarget[] {
    this.addObjectLibraries();
    return [...this.byName.values()];
  }

  targetOf(path: string): CMakeTarget | null {
    const target = this.byOutput.get(path);
    if (target || !OBJECT_NAME.test(path)) return target ?? null;
    const statement = this.graph.statementFor(path);
    return statement && this.ownerOf(statement);
  }

  prerequisitesOf(target: CMakeTarget): CMakeTarget[] {
    const suffix = this.configuration === null ? '' : `_${this.configuration}`;
    const waitsFor = this.graph.producerOf(ORDER_PREFIX + target.name + suffix)?.dependencies().orderOnly ?? [];
    return waitsFor.map(this.targetInOrder).filter((it): it is CMakeTarget => it !== null && it !== target);
  }

  /** `start` may be another configuration's. */
  dependencyPath(start: CMakeTarget, goal: CMakeTarget): DependencyPath<CMakeTarget> | null {
    return this.graph.dependencyPath(this.targetNamed(start.name) ?? start, goal, {
      ownerOf: (statement) => this.ownerOf(statement),
      statementOf: ({ name }) => this.statements.get(name) ?? null,
    });
  }

  inputsOf(object: string): string[] | null {
    return this.graph.inputsOf(object);
  }

  listfiles(): string[] {
    const rerun = this.graph.manifest.statements.find(({ rule }) => rule === 'RERUN_CMAKE');
    return rerun?.dependencies().inputs.map((input) => this.graph.absolute(input)) ?? [];
  }

  private addLink(link: BuildStatement, kind: TargetKind): void {
    const [output] = link.outputs;
    const workDirectory = this.graph.absolute(shellWords(link.binding('OBJECT_DIR')).join(''));
    const owner = ownerOfPath(workDirectory) ?? this.ownerOfRule(link);
    if (!owner || output === undefined) throw damaged(this.graph.manifest.file, 'a link statement is incomplete');
    const words = (): string[] =>
      shellWords(['FLAGS', 'LINK_FLAGS', 'LINK_PATH', 'LINK_LIBRARIES'].map((name) => link.binding(name)).join(' '));
    const path = this.paths.output(output);
    const target = this.newTarget(owner, () => link.dependencies().inputs.filter((input) => OBJECT_NAME.test(input)), {
      kind,
      output: path,
      linkWords: once(() => withAbsolutePaths(words(), (word) => this.paths.resolve(word))),
    });
    this.byName.set(owner.name, target);
    this.byOutput.set(path, target);
    this.byLink.set(link, target);
    this.statements.set(owner.name, link);
  }

  /** `spellings` are its objects as the Ninja file has them. */
  private newTarget(
    { name, directory }: Owner,
    spellings: () => string[],
    { kind, output, linkWords }: Link,
  ): CMakeTarget {
    const compilations = (): BuildStatement[] =>
      spellings()
        .map((object) => this.graph.producerOf(object))
        .filter((it) => it !== null);
    return {
      name,
      directory,
      tree: this.paths.root,
      configuration: this.configuration,
      kind,
      output,
      objects: once(() => spellings().map((object) => this.graph.absolute(object))),
      sources: () =>
        compilations()
          .filter((it) => this.compiledFor(it)?.name === name)
          .flatMap((it) => this.graph.sourceOf(it) ?? []),
      linkWords,
    };
  }

  /** A rule's name ends in `__<target>_<configuration>`, with `.2b` for a plus sign and so on. */
  private ownerOfRule({ rule }: BuildStatement): Owner | null {
    const end = rule.length - 1 - (this.configuration ?? this.graph.manifest.variable('CONFIGURATION')).length;
    const encoded = rule.slice(rule.indexOf('__') + 2, end);
    const name = encoded.replace(/\.([\da-f]{2})/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
    return name === '' ? null : { name, directory: this.paths.root };
  }

  private ownerOf(statement: BuildStatement): CMakeTarget | null {
    const name = this.nameInOrder(statement.outputs[0] ?? '');
    if (name !== null) return this.targetNamed(name);
    const compiledFor = this.byLink.has(statement) ? null : this.compiledFor(statement);
    return compiledFor ? this.targetNamed(compiledFor.name) : (this.byLink.get(statement) ?? null);
  }

  private readonly targetInOrder = (phony: string): CMakeTarget | null =>
    memo(this.byOrder, phony, () => {
      const name = this.nameInOrder(phony);
      return name === null ? null : this.targetNamed(name);
    });

  private nameInOrder(phony: string): string | null {
    const suffixLength = this.configuration === null ? 0 : this.configuration.length + 1;
    return phony.startsWith(ORDER_PREFIX) ? phony.slice(ORDER_PREFIX.length, phony.length - suffixLength) : null;
  }

  private compiledFor(statement: BuildStatement): Owner | null {
    const [output = ''] = statement.outputs;
    if (!OBJECT_NAME.test(output) || statement.rule === 'phony') return null;
    if (!SHORT_OBJECT.test(output)) return ownerOfPath(this.graph.absolute(output));
    const name = this.nameInOrder(statement.dependencies().orderOnly[0] ?? '');
    return name === null ? null : { name, directory: this.paths.root };
  }

  private targetNamed(name: string): CMakeTarget | null {
    if (!this.byName.has(name)) this.addObjectLibraries();
    return this.byName.get(name) ?? null;
  }

  /** An object whose target has no link statement belongs to an OBJECT library. */
  private readonly addObjectLibraries = once(() => {
    const compilations = this.graph.manifest.statements.flatMap((statement) => {
      const owner = this.compiledFor(statement);
      return owner && !this.byName.has(owner.name) ? { owner, statement } : [];
    });
    for (const [name, [first, ...others]] of groupBy(compilations, ({ owner }) => owner.name)) {
      if (!first) continue;
      const objects = [first, ...others].map(({ statement }) => statement.outputs[0] ?? '');
      this.statements.set(name, first.statement);
      this.byName.set(
        name,
        this.newTarget(first.owner, () => objects, NO_LINK),
      );
    }
  });
}
