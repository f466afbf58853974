// CMake's Makefile generator spreads the graph over many files. `CMakeFiles/Makefile.cmake` lists the targets and
// `Makefile2` orders them. In each `<target>.dir`, `link.txt` holds the link or `ar` command, relative to the
// target's build directory, and `DependInfo.cmake` pairs sources with objects and depfiles, relative to the root.

import { dirname, join } from 'node:path';
import { memo, once } from '../../support/collections';
import { isFile, readTextOrNull } from '../../support/paths';
import { damaged, readBuildFile, type TreePaths } from '../build-file';
import { dependencyPath, type DependencyPath } from '../dependency-path';
import { parseDepfile } from '../depfile';
import { OBJECT_NAME, librariesIn, shellWords } from '../link-line';
import type { TargetKind } from '../types';
import { Scope } from './language/scope';
import { parseCMake } from './language/syntax';
import { ownerOfPath, type CMakeTarget, type Project } from './project';

interface Compilation {
  source: string;
  depfile: string | null;
}

interface Link {
  kind: TargetKind;
  output: string | null;
  inputs: string[];
}

export class MakefilesProject implements Project {
  /** By the path of `<target>.dir`. */
  private readonly byWorkDirectory = new Map<string, CMakeTarget>();
  private readonly byOutput = new Map<string, CMakeTarget>();
  private readonly compilations = new Map<string, Map<string, Compilation>>();
  private readonly scannedHeaders = new Map<string, Map<string, string[]>>();
  private readonly settings: Map<string, string[]>;

  constructor(private readonly paths: TreePaths) {
    const file = join(paths.root, 'CMakeFiles/Makefile.cmake');
    this.settings = readSettings(file);
    const infoFiles = this.settings.get('CMAKE_DEPEND_INFO_FILES');
    if (!infoFiles) throw damaged(file, 'cut short');
    for (const infoFile of infoFiles) this.addTarget(dirname(paths.resolve(infoFile)));
  }

  targets(): CMakeTarget[] {
    return [...this.byWorkDirectory.values()];
  }

  targetOf(path: string): CMakeTarget | null {
    const target = this.byOutput.get(path);
    if (target) return target;
    const workDirectory = workDirectoryOf(path);
    return this.compilationOf(path) ? (this.byWorkDirectory.get(workDirectory) ?? null) : null;
  }

  dependencyPath(start: CMakeTarget, goal: CMakeTarget): DependencyPath<CMakeTarget> | null {
    return dependencyPath(start, goal, (target) => this.dependencies().get(target) ?? []);
  }

  inputsOf(object: string): string[] | null {
    const compilation = this.compilationOf(object);
    if (!compilation) return null;
    if (compilation.depfile === null) return [compilation.source, ...this.headersOf(object)];
    const [inputs = []] = parseDepfile(readTextOrNull(compilation.depfile) ?? '').values();
    return [compilation.source, ...inputs.map((input) => this.paths.resolve(input, ownerOfPath(object)?.directory))];
  }

  listfiles(): string[] {
    return (this.settings.get('CMAKE_MAKEFILE_DEPENDS') ?? []).map((file) => this.paths.resolve(file));
  }

  private addTarget(workDirectory: string): void {
    const owner = ownerOfPath(workDirectory);
    if (!owner) return;
    const { kind, output, inputs } = readLink(workDirectory, owner.directory);
    const toPath = (word: string): string => this.paths.resolve(word, owner.directory);
    const target: CMakeTarget = {
      ...owner,
      tree: this.paths.root,
      configuration: null,
      kind,
      output: output === null ? null : this.paths.output(output, owner.directory),
      objects: () => inputs.filter((word) => OBJECT_NAME.test(word)).map(toPath),
      libraries: () => librariesIn(inputs, toPath),
    };
    this.byWorkDirectory.set(workDirectory, target);
    if (target.output !== null) this.byOutput.set(target.output, target);
  }

  private readonly dependencies = once(() => {
    const rules = parseDepfile(readBuildFile(join(this.paths.root, 'CMakeFiles/Makefile2')));
    const targetOfRule = (rule: string): CMakeTarget | undefined =>
      rule.endsWith('.dir/all') ? this.byWorkDirectory.get(dirname(this.paths.resolve(rule))) : undefined;
    return new Map(
      [...rules].map(([rule, needs]) => [targetOfRule(rule), needs.flatMap((it) => targetOfRule(it) ?? [])]),
    );
  });

  private compilationOf(object: string): Compilation | null {
    const workDirectory = workDirectoryOf(object);
    if (!this.byWorkDirectory.has(workDirectory)) return null;
    return memo(this.compilations, workDirectory, () => this.readCompilations(workDirectory)).get(object) ?? null;
  }

  private readCompilations(workDirectory: string): Map<string, Compilation> {
    const compilations = new Map<string, Compilation>();
    for (const [name, values] of readSettings(join(workDirectory, 'DependInfo.cmake'))) {
      const hasDepfiles = name === 'CMAKE_DEPENDS_DEPENDENCY_FILES';
      if (!hasDepfiles && !name.startsWith('CMAKE_DEPENDS_CHECK_')) continue;
      const width = hasDepfiles ? 4 : 2;
      for (let index = 0; index < values.length; index += width) {
        const [source, object, , depfile] = values.slice(index, index + width).map((path) => this.paths.resolve(path));
        if (source && object) compilations.set(object, { source, depfile: depfile ?? null });
      }
    }
    return compilations;
  }

  /** Before 3.20, and for Fortran and assembler, CMake scans for headers itself and lists them in `depend.make`. */
  private headersOf(object: string): string[] {
    const file = join(workDirectoryOf(object), 'depend.make');
    const rules = memo(this.scannedHeaders, file, () => parseDepfile(readTextOrNull(file) ?? ''));
    return (rules.get(object.slice(this.paths.root.length + 1)) ?? []).map((input) => this.paths.resolve(input));
  }
}

function workDirectoryOf(path: string): string {
  const owner = ownerOfPath(path);
  return owner ? `${owner.directory}/CMakeFiles/${owner.name}.dir` : '';
}

/** The lists that a generated file of `set()` commands assigns. */
function readSettings(file: string): Map<string, string[]> {
  const scope = new Scope();
  const assignments = parseCMake(file, readBuildFile(file)).map(({ args }) => args.flatMap((it) => scope.expand(it)));
  return new Map(assignments.map(([name = '', ...values]) => [name, values]));
}

/** OBJECT libraries and custom targets have no `link.txt`. */
function readLink(workDirectory: string, directory: string): Link {
  const file = join(workDirectory, 'link.txt');
  if (!isFile(file)) {
    return { kind: isFile(join(workDirectory, 'flags.make')) ? 'objects' : 'other', output: null, inputs: [] };
  }
  const text = readBuildFile(file);
  if (!text.endsWith('\n')) throw damaged(file, 'cut short');
  const words = shellWords(text).flatMap((word) =>
    word.startsWith('@') ? shellWords(readTextOrNull(join(directory, word.slice(1))) ?? '') : word,
  );
  const isLink = words.includes('-o');
  const output = isLink ? words[words.lastIndexOf('-o') + 1] : archiveOf(words);
  if (output === undefined) throw damaged(file, 'names no output');
  return { kind: isLink ? linkedKind(words) : 'static', output, inputs: words.filter((word) => word !== output) };
}

/** The word after `ar` and its operation. */
function archiveOf(words: string[]): string | undefined {
  return words.find((word) => word.endsWith('.a')) ?? words[2];
}

/** CMake gives a soname to SHARED libraries and none to MODULE libraries. */
function linkedKind(words: string[]): TargetKind {
  if (!words.includes('-shared')) return 'executable';
  return words.some((word) => word.includes('-soname')) ? 'shared' : 'module';
}
