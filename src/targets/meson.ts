// Meson lists its targets, with their outputs and defining files, in `meson-info/intro-targets.json`.
// Link lines are in `build.ninja`, and a target's objects under `<output>.p/`.

import { join } from 'node:path';
import type { Edit } from '../model/report';
import { memo, once } from '../support/collections';
import { isFile, readTextOrNull } from '../support/paths';
import { Json, TreePaths, damaged } from './build-file';
import { splitAdditions, type Attempt, type BuildGraph, type BuildSystem, type BuildTarget } from './build-system';
import { callsIn, type Call } from './calls';
import { pkgConfigModuleOf } from './installed/pkg-config';
import { librariesIn, shellWords } from './link-line';
import { NinjaGraph, lazyDepsLog } from './ninja/graph';
import { Manifest, type Statement } from './ninja/manifest';
import type { Addition, TargetKind } from './types';

const KINDS = new Map<string, TargetKind>([
  ['executable', 'executable'],
  ['shared library', 'shared'],
  ['shared module', 'module'],
  ['static library', 'static'],
]);

const DEFINING_FUNCTIONS: Record<string, RegExp> = {
  executable: /^(?:executable|build_target)$/,
  shared: /^(?:shared_library|library|both_libraries|build_target)$/,
  module: /^(?:shared_module|build_target|.*\.extension_module)$/,
  static: /^(?:static_library|library|both_libraries|build_target)$/,
};

interface MesonTarget extends BuildTarget {
  output: string;
  definedIn: string;
  subproject: string | null;
  /** Meson lists targets in the order in which it meets them. */
  order: number;
}

export const meson: BuildSystem = {
  isRoot: (directory) => isFile(join(directory, 'meson-private/coredata.dat')),
  outputDirectories: (root) => [root],
  workArea: /\.p\//,
  scratchArea: /^meson-private\//,
  read: (root, attempt) => new MesonGraph(root, attempt),
};

class MesonGraph implements BuildGraph {
  private readonly byOutput = new Map<string, MesonTarget>();
  private readonly calls = new Map<string, Call[]>();
  private readonly paths: TreePaths;

  constructor(
    private readonly root: string,
    private readonly attempt: Attempt,
  ) {
    const info = Json.read(join(root, 'meson-info/meson-info.json'));
    this.paths = new TreePaths(root, info.at('directories').at('build').text());
    for (const entry of Json.read(join(root, 'meson-info/intro-targets.json')).items()) this.addTarget(entry);
  }

  targetOf(path: string): MesonTarget | null {
    const target = this.byOutput.get(path);
    if (target) return target;
    const owner = this.byOutput.get(path.replace(/\.p\/[^/]*$/, ''));
    return owner && this.ninja()?.statementFor(path) !== null ? owner : null;
  }

  outsideOutputs(): string[] {
    return [];
  }

  inputsOf(object: string): string[] | null {
    return this.ninja()?.inputsOf(object) ?? null;
  }

  /** A target can link only those that are defined before it, so every cycle is refused. */
  cycle(user: MesonTarget, provider: MesonTarget): string[] | null {
    const path = this.ninja()?.dependencyPath(provider, user, {
      ownerOf: ({ outputs: [output = ''] }) => this.byOutput.get(this.paths.resolve(output)) ?? null,
      statementOf: ({ output }) => this.linkOf(output),
    });
    return path?.chain.map(({ name }) => name) ?? null;
  }

  edit(user: MesonTarget, additions: Addition[]): Edit {
    const { own, outside } = splitAdditions(additions, user);
    const modules = outside.map(({ path, flag }) => (flag.startsWith('-l') ? pkgConfigModuleOf(path) : null));
    const keywords = [
      keyword(
        'link_with',
        own.map((provider) => this.expressionFor(provider, user)),
      ),
      keyword(
        'dependencies',
        modules.flatMap((module) => (module === null ? [] : `dependency(${quote(module)})`)),
      ),
      keyword(
        'link_args',
        outside.filter((_, index) => modules[index] === null).map(({ flag }) => quote(flag)),
      ),
    ].flat();
    const call = this.definitionOf(user);
    const where = call ? `${call.function}(${quote(user.name)}, ...)` : `the definition of ${quote(user.name)}`;
    const steps = [`add to ${where}: ${keywords.join(', ')}`, ...own.flatMap((it) => this.preparationOf(it, user))];
    return { file: user.definedIn, line: call?.line ?? null, text: steps.join('\n') };
  }

  private readonly ninja = once(() =>
    this.attempt(() => {
      const manifest = new Manifest(this.root, join(this.root, 'build.ninja'));
      if (!manifest.statements.some(({ rule }) => rule === 'REGENERATE_BUILD'))
        throw damaged(manifest.file, 'cut short');
      return new NinjaGraph(manifest, this.paths, lazyDepsLog(join(this.root, '.ninja_deps'), this.attempt));
    }),
  );

  private linkOf(output: string): Statement | null {
    return this.ninja()?.statementFor(output) ?? null;
  }

  private addTarget(entry: Json): void {
    const kind = KINDS.get(entry.at('type').text());
    if (!kind) return;
    const output = this.paths.output(entry.at('filename').at(0).text());
    const linkWords = (): string[] => shellWords(this.linkOf(output)?.binding('LINK_ARGS') ?? '');
    this.byOutput.set(output, {
      name: entry.at('name').text(),
      tree: this.root,
      configuration: null,
      kind,
      output,
      definedIn: entry.at('defined_in').text(),
      subproject: entry.at('subproject').exists ? entry.at('subproject').text() : null,
      order: this.byOutput.size,
      objects: () => {
        const link = this.linkOf(output);
        return link ? (this.ninja()?.objectsOf(link) ?? []) : [];
      },
      libraries: () => librariesIn(linkWords(), (word) => this.paths.resolve(word)),
    });
  }

  /** The call that defines a target, if only one can. */
  private definitionOf({ name, kind, definedIn }: MesonTarget): Call | null {
    const calls = memo(this.calls, definedIn, () => callsIn(readTextOrNull(definedIn) ?? ''));
    const defining = calls.filter((call) => DEFINING_FUNCTIONS[kind]?.test(call.function));
    const named = defining.filter((call) => call.strings.get('')?.[0] === name);
    const targetsThere = [...this.byOutput.values()].filter((target) => target.definedIn === definedIn);
    const [only = null, ...others] = named.length === 0 && targetsThere.length === 1 ? defining : named;
    return others.length === 0 ? only : null;
  }

  /** `link_with` takes a variable, not a target's name. */
  private variableOf(provider: MesonTarget): string {
    return this.definitionOf(provider)?.variable ?? `${provider.name.replace(/\W/g, '_')}_lib`;
  }

  private expressionFor(provider: MesonTarget, user: MesonTarget): string {
    const variable = this.variableOf(provider);
    if (provider.subproject === null || provider.subproject === user.subproject) return variable;
    return `subproject(${quote(provider.subproject)}).get_variable(${quote(variable)})`;
  }

  private preparationOf(provider: MesonTarget, user: MesonTarget): string[] {
    const name = quote(provider.name);
    const steps: string[] = [];
    if (!this.definitionOf(provider)?.variable) {
      steps.push(`assign target ${name} to ${this.variableOf(provider)} in ${provider.definedIn}`);
    }
    if (provider.order > user.order && provider.subproject === user.subproject) {
      steps.push(`define ${name} before ${quote(user.name)}: it now comes later`);
    }
    return steps;
  }
}

function quote(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}

function keyword(name: string, values: string[]): string[] {
  if (values.length === 0) return [];
  return [`${name}: ${values.length === 1 ? values.join('') : `[${values.join(', ')}]`}`];
}
