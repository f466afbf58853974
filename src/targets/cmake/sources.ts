// What only a project's CMake code tells about a target: where it is defined, which signature of
// target_link_libraries it uses, and which packages its directory sees. We follow the code from the top directory
// down to the target's, and leave the other directories out.

import { basename, dirname, join, resolve } from 'node:path';
import { once, unique } from '../../support/collections';
import { isFile, isWithin, readTextOrNull, statOrNull } from '../../support/paths';
import { Interpreter, Listfiles, topContext, type Context, type Observer } from './language/interpreter';
import { Scope, couldBe, isKnown, unknown } from './language/scope';
import { allCommands, type Command } from './language/syntax';

export type Signature = 'keyword' | 'plain';

export interface SourceFacts {
  /** The line of the outermost call that defines the target, if that is certain. */
  line: number | null;
  /** Null where the code could mean either. */
  signature: Signature | null;
  /** The arguments of each `find_package` that is sure to have run by the end of the target's file. */
  foundPackages: string[][];
  /** The imported target that `pkg_check_modules` has made there for each module. */
  pkgConfigTargets: Map<string, string>;
}

const KEYWORD = /^(?:PUBLIC|PRIVATE|INTERFACE|LINK_PUBLIC|LINK_PRIVATE)$/;

export class Sources {
  readonly files = new Listfiles();
  readonly topDirectory: string;

  constructor(
    readonly cache: Map<string, string>,
    private readonly allListfiles: () => string[],
  ) {
    this.topDirectory = cache.get('CMAKE_HOME_DIRECTORY') ?? '/';
  }

  /** The project's and its packages' files, and those of CMake's own modules that link something. */
  readonly listfiles = once(() => {
    const modules = this.cache.get('CMAKE_ROOT');
    return unique(this.allListfiles())
      .filter((file) => /(?:\.cmake|\/CMakeLists\.txt)$/.test(file))
      .map((file) => ({ file, text: readTextOrNull(file) ?? '' }))
      .filter(({ file, text }) => !modules || !isWithin(file, modules) || /^\s*target_link_libraries/im.test(text));
  });

  /** The commands, at any depth, of the files whose text passes a test. */
  commandsWhere(test: (text: string) => boolean): Command[] {
    const files = this.listfiles().filter(({ text }) => test(text));
    return files.flatMap(({ file }) => [...allCommands(this.files.commandsOf(file))]);
  }

  factsAbout(target: string, file: string): SourceFacts {
    return new Trace(this, target, file).facts();
  }
}

class Trace implements Observer {
  private readonly interpreter: Interpreter;
  private readonly definitions: { name: string; call: Command | null }[] = [];
  private readonly links: { name: string; first: string }[] = [];
  /** The stand-ins of the variables that some branch sets to a keyword. */
  private readonly maybeKeywords = new Set<string>();
  private readonly found: string[][] = [];
  private readonly modules = new Map<string, string>();
  private hasLeftDirectory = false;

  constructor(
    private readonly sources: Sources,
    private readonly target: string,
    private readonly file: string,
  ) {
    this.interpreter = new Interpreter(this, sources.files);
  }

  facts(): SourceFacts {
    const { sources, target } = this;
    // Functions are global, and any directory may link to a target that it names.
    for (const command of sources.commandsWhere((text) => /\b(?:function|macro)\s*\(/i.test(text))) {
      if (command.name === 'function' || command.name === 'macro') this.interpreter.define(command);
    }
    const top = topContext([...sources.cache, ['CMAKE_SOURCE_DIR', sources.topDirectory]]);
    this.runDirectory(sources.topDirectory, top);
    if (!this.hasLeftDirectory) this.runDirectory(dirname(this.file), { ...top, scope: new Scope(top.scope) });
    if (!this.links.some(({ name }) => name === target)) this.addLinksElsewhere();
    return {
      line: this.line(),
      signature: this.signature(),
      foundPackages: this.found,
      pkgConfigTargets: this.modules,
    };
  }

  isTarget(): null {
    return null;
  }

  exists(path: string): boolean {
    return statOrNull(path) !== null;
  }

  observe({ name: command }: Command, args: string[], context: Context): void {
    const [first = '', second] = args;
    if (command === 'add_library' || command === 'add_executable') {
      if (second !== 'ALIAS') this.definitions.push({ name: first, call: context.outermost });
    } else if (command === 'target_link_libraries') {
      if (second !== undefined) this.links.push({ name: first, first: second });
    } else if (command === 'set') {
      if (KEYWORD.test(second ?? '')) this.maybeKeywords.add(unknown(first));
    } else if (command === 'project') {
      context.scope.set('PROJECT_SOURCE_DIR', context.scope.get('CMAKE_CURRENT_SOURCE_DIR'));
      if (!context.scope.has('CMAKE_PROJECT_NAME')) context.scope.set('CMAKE_PROJECT_NAME', first);
    } else if (command === 'include') {
      this.include(first, context);
    } else if (command === 'add_subdirectory') {
      this.descend(first, context);
    } else if (context.certain && !this.hasLeftDirectory) {
      this.observeLookup(command, args);
    }
  }

  private observeLookup(command: string, args: string[]): void {
    if (command === 'find_package') this.found.push(args);
    if (command !== 'pkg_check_modules' || !args.includes('IMPORTED_TARGET')) return;
    for (const module of args.slice(1)) this.modules.set(module.replace(/[<>=].*/, ''), `PkgConfig::${args[0]}`);
  }

  private runDirectory(directory: string, context: Context): void {
    const file = join(directory, 'CMakeLists.txt');
    context.scope.set('CMAKE_CURRENT_SOURCE_DIR', directory);
    // The target exists, so CMake did come this way.
    this.interpreter.include(file, { ...context, certain: true, outermost: null });
    if (file === this.file) this.hasLeftDirectory = true;
  }

  private descend(name: string, { scope, ...context }: Context): void {
    const current = scope.get('CMAKE_CURRENT_SOURCE_DIR');
    const directory = resolve(current, name);
    const leadsToTarget = directory !== current && isWithin(this.file, directory) && !this.hasLeftDirectory;
    if (leadsToTarget && isFile(join(directory, 'CMakeLists.txt'))) {
      this.runDirectory(directory, { ...context, scope: new Scope(scope), caller: scope });
    }
  }

  private include(name: string, context: Context): void {
    const path = resolve(context.scope.get('CMAKE_CURRENT_SOURCE_DIR'), name);
    const module = this.sources.listfiles().find(({ file }) => basename(file) === `${name}.cmake`)?.file;
    const file = module ?? (isKnown(path) && isFile(path) ? path : null);
    if (file !== null) this.interpreter.include(file, context);
  }

  private addLinksElsewhere(): void {
    for (const { name, args } of this.sources.commandsWhere((text) => text.includes(this.target))) {
      const [first, second] = args.slice(0, 2).flatMap((argument) => new Scope().expand(argument));
      const isLink = name === 'target_link_libraries' && first === this.target;
      if (isLink && second !== undefined) this.links.push({ name: first, first: second });
    }
  }

  private line(): number | null {
    const [call, ...others] = unique(this.definitions.filter(({ name }) => name === this.target).map((it) => it.call));
    return call?.file === this.file && others.length === 0 ? call.line : null;
  }

  private signature(): Signature | null {
    const defined = new Set(this.definitions.map(({ name }) => name));
    const sure = this.links.filter(({ name }) => name === this.target);
    // Once our target's definition is found, a name that another definition uses is another target's.
    const isAnother = (name: string): boolean => defined.has(this.target) && defined.has(name);
    const possible = this.links.filter(({ name }) => couldBe(name, this.target) && !isAnother(name));
    const links = sure.length > 0 ? sure : possible;
    const decided = links.filter(({ first }) => !this.maybeKeywords.has(first));
    const [signature, ...others] = unique(decided.map(({ first }) => (KEYWORD.test(first) ? 'keyword' : 'plain')));
    if (others.length > 0) return null;
    if (signature) return signature === 'plain' && sure.length === 0 ? null : signature;
    const isAccountedFor = [...defined].some((name) => couldBe(name, this.target));
    return links.length === 0 && isAccountedFor ? 'keyword' : null;
  }
}
