// CMake's Ninja generators. A link statement's rule tells the kind of target, and its OBJECT_DIR the name.
// Ninja Multi-Config writes the statements of each configuration to `CMakeFiles/impl-<Config>.ninja`.

import { join } from 'node:path';
import { memo, once, unique } from '../../support/collections';
import { namesIn } from '../../support/paths';
import { damaged, type TreePaths } from '../build-file';
import type { Attempt } from '../build-system';
import type { TargetKind } from '../types';
import type { DependencyPath } from '../dependency-path';
import { OBJECT_NAME, librariesIn, shellWords } from '../link-line';
import { NinjaGraph, lazyDepsLog } from '../ninja/graph';
import { Manifest, type Statement } from '../ninja/manifest';
import { ownerOfPath, type CMakeTarget, type Project } from './project';

const LINK_RULE = /^[^_]+_(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY|STATIC_LIBRARY)_LINKER_/;
/** Starts the name of the phony statement for which a target's compilations wait. */
const ORDER_PREFIX = 'cmake_object_order_depends_target_';
const KINDS: Record<string, TargetKind> = {
  EXECUTABLE: 'executable',
  SHARED_LIBRARY: 'shared',
  MODULE_LIBRARY: 'module',
  STATIC_LIBRARY: 'static',
};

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
  return {
    targetOf: (path) => firstAnswer(path, (project) => project.targetOf(path)),
    inputsOf: (object) => firstAnswer(object, (project) => project.inputsOf(object)),
    dependencyPath: (start, goal) =>
      configurations
        .find(({ name }) => name === goal.configuration)
        ?.load()
        .dependencyPath(start, goal) ?? null,
    targets: () => configurations.flatMap(({ load }) => load().targets()),
    listfiles: () => firstAnswer(root, (project) => project.listfiles()) ?? [],
  };
}

class Configuration implements Project {
  private readonly byName = new Map<string, CMakeTarget>();
  private readonly byOutput = new Map<string, CMakeTarget>();
  private readonly byLink = new Map<Statement, CMakeTarget>();
  /** Each target's link. An OBJECT library has one of its compilations, which all wait for the same targets. */
  private readonly statements = new Map<string, Statement>();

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
    return [...this.byLink.values()];
  }

  targetOf(path: string): CMakeTarget | null {
    const target = this.byOutput.get(path);
    if (target || !OBJECT_NAME.test(path)) return target ?? null;
    const statement = this.graph.statementFor(path);
    return statement && this.ownerOf(statement);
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

  private addLink(link: Statement, kind: TargetKind): void {
    const owner = ownerOfPath(this.graph.absolute(shellWords(link.binding('OBJECT_DIR')).join('')));
    const [output] = link.outputs;
    if (!owner || output === undefined) throw damaged(this.graph.manifest.file, 'a link statement is incomplete');
    const linkWords = (): string[] => shellWords(`${link.binding('LINK_FLAGS')} ${link.binding('LINK_LIBRARIES')}`);
    const path = this.paths.output(output);
    const target: CMakeTarget = {
      ...owner,
      tree: this.paths.root,
      configuration: this.configuration,
      kind,
      output: path,
      objects: () => this.graph.objectsOf(link),
      libraries: () => librariesIn(linkWords(), (word) => this.paths.resolve(word)),
    };
    this.byName.set(owner.name, target);
    this.byOutput.set(path, target);
    this.byLink.set(link, target);
    this.statements.set(owner.name, link);
  }

  private ownerOf(statement: Statement): CMakeTarget | null {
    const [output = ''] = statement.outputs;
    if (output.startsWith(ORDER_PREFIX)) {
      const suffixLength = this.configuration === null ? 0 : this.configuration.length + 1;
      return this.targetNamed(output.slice(ORDER_PREFIX.length, output.length - suffixLength));
    }
    return this.byLink.get(statement) ?? this.ownerOfObject(statement);
  }

  private targetNamed(name: string): CMakeTarget | null {
    if (!this.byName.has(name)) this.addObjectLibraries();
    return this.byName.get(name) ?? null;
  }

  private readonly addObjectLibraries = once(() => {
    for (const statement of this.graph.manifest.statements) this.ownerOfObject(statement);
  });

  /** An object whose target has no link statement belongs to an OBJECT library. */
  private ownerOfObject(statement: Statement): CMakeTarget | null {
    const [output = ''] = statement.outputs;
    const owner = OBJECT_NAME.test(output) ? ownerOfPath(this.graph.absolute(output)) : null;
    if (!owner) return null;
    return memo(this.byName, owner.name, () => {
      this.statements.set(owner.name, statement);
      const none = (): string[] => [];
      const place = { ...owner, tree: this.paths.root, configuration: this.configuration };
      return { ...place, kind: 'objects', output: null, objects: none, libraries: none };
    });
  }
}
