// What a project's CMake code declares about its targets, and where.

import { append, memo } from '../../support/collections';
import type { LinkScope } from '../types';
import type { Branch, RunContext } from './language/interpreter';
import { splitList, splitLists, unknown, type Scope } from './language/scope';
import type { CMakeCommand } from './language/syntax';

export const LINK_SCOPES = new Map<string, LinkScope>([
  ['PUBLIC', 'PUBLIC'],
  ['PRIVATE', 'PRIVATE'],
  ['INTERFACE', 'INTERFACE'],
  ['LINK_PUBLIC', 'PUBLIC'],
  ['LINK_PRIVATE', 'PRIVATE'],
  ['LINK_INTERFACE_LIBRARIES', 'INTERFACE'],
]);

/** Each governs the item after it. */
export const CONFIGURATION_KEYWORDS = new Set(['debug', 'optimized', 'general']);

const LINK_PROPERTIES = new Map<string, LinkScope>([
  ['LINK_LIBRARIES', 'PRIVATE'],
  ['INTERFACE_LINK_LIBRARIES', 'INTERFACE'],
]);

/** One run of a command that no function or macro holds: a wrapper's call, or one of CMake's own commands. */
export interface CallSite {
  command: CMakeCommand;
  args: string[];
  /** The function or macro that it calls. */
  definition: CMakeCommand | null;
  /** The variables as they were before it. */
  scope: Scope;
  undecided: readonly Branch[];
  /** How many sites came before it. */
  order: number;
  /** The command of the directory's `CMakeLists.txt` that led here: this one, or an `include`. */
  outermost: CMakeCommand;
  directory: string;
}

export interface TargetDefinition {
  site: CallSite;
  undecided: readonly Branch[];
}

export interface DeclaredLink {
  /** It may hold unknown parts and generator expressions. */
  item: string;
  /** Null for the plain signature, which is as PUBLIC. */
  scope: LinkScope | null;
  /** Whether CMake came this way, given that the target exists. */
  certain: boolean;
  site: CallSite | null;
}

/** A command that links to a target, even if it names nothing. */
export interface LinkCall extends TargetDefinition {
  command: CMakeCommand;
  /** The word after the target's name. */
  first: string | undefined;
}

export interface DeclaredTarget {
  /** `STATIC`, `INTERFACE`, `EXECUTABLE` and so on; empty where the code leaves it open. */
  type: string;
  imported: boolean;
  /** The outermost call that defines it. */
  call: CMakeCommand | null;
  /** The source directory. */
  directory: string;
  /** The arguments of that call, of `add_library` and of `target_sources`, among which are its files. Each may be a list. */
  words: string[];
  links: DeclaredLink[];
  /** What `add_dependencies` builds before it. */
  orderedAfter: string[];
  /** Several where branches are undecided; none where we met only its links. */
  definitions: TargetDefinition[];
  linkCalls: LinkCall[];
}

/** What is recorded about targets as the code is followed. A name may hold unknown parts. */
export class Declarations {
  readonly targets = new Map<string, DeclaredTarget>();
  /** From an alias to the target's name. */
  readonly aliases = new Map<string, string>();
  /** Those in a branch that we cannot decide. */
  readonly doubtfulAliases = new Set<string>();
  /** The targets that `install` or `export` puts into an export set. */
  readonly exported = new Set<string>();

  /** Records a command, if it is about targets. */
  record(command: CMakeCommand, args: string[], context: RunContext, site: () => CallSite): void {
    const name = args[0] ?? '';
    const rest = args.slice(1);
    switch (command.name) {
      case 'add_library':
      case 'add_executable':
        if (rest[0] === 'ALIAS') this.alias(name, rest[1] ?? '', context);
        else this.define(command, name, rest, context, site());
        break;
      case 'target_sources':
        append(this.named(name, site()).words, rest);
        break;
      case 'add_dependencies':
        append(this.named(name, site()).orderedAfter, splitLists(rest));
        break;
      case 'target_link_libraries':
        this.named(name, site()).linkCalls.push({
          command,
          site: site(),
          undecided: context.undecided,
          first: rest[0],
        });
        this.link(name, null, rest, context, site());
        break;
      case 'set_property':
      case 'set_target_properties':
        this.setProperties(command, args, context, site);
        break;
      case 'get_target_property':
        context.scope.set(name, this.propertyOf(rest[0] ?? '', rest[1] ?? '') ?? unknown(name));
        break;
      case 'install':
      case 'export':
        if (name === 'TARGETS' && (command.name === 'export' || args.includes('EXPORT')))
          for (const word of rest) this.exported.add(word);
    }
  }

  /** The target that a link item names, through an alias or a generator expression that always gives it. */
  nameIn(item: string): string {
    const inner = /^\$<(?:BUILD_INTERFACE:|BUILD_LOCAL_INTERFACE:|LINK_ONLY:|LINK_LIBRARY:\w+,|1:)(.*)>$/.exec(
      item,
    )?.[1];
    return inner === undefined ? (this.aliases.get(item) ?? item) : this.nameIn(inner);
  }

  /** The few properties by which wrappers decide what to link; null for the others. */
  propertyOf(name: string, property: string): string | null {
    const target = this.targets.get(this.nameIn(name));
    if (!target || target.definitions.length === 0) return null;
    if (property === 'IMPORTED') return target.imported ? 'TRUE' : 'FALSE';
    if (property === 'ALIASED_TARGET') return this.aliases.get(name) ?? 'NOTFOUND';
    if (property === 'TYPE' && target.type !== '')
      return target.type === 'EXECUTABLE' ? target.type : `${target.type}_LIBRARY`;
    const links = target.links.filter(({ scope }) => scope !== 'INTERFACE');
    if (property !== 'LINK_LIBRARIES' || !links.every(({ certain }) => certain)) return null;
    return links.map(({ item }) => item).join(';') || 'NOTFOUND';
  }

  private named(name: string, { directory }: CallSite): DeclaredTarget {
    return memo(this.targets, name, () => {
      return {
        type: '',
        imported: false,
        call: null,
        directory,
        words: [],
        links: [],
        orderedAfter: [],
        definitions: [],
        linkCalls: [],
      };
    });
  }

  private alias(alias: string, name: string, { undecided }: RunContext): void {
    const definitions = this.targets.get(name)?.definitions ?? [];
    const isSure = undecided.every((branch) => definitions.some((it) => it.undecided.includes(branch)));
    if (isSure) this.doubtfulAliases.delete(alias);
    else if (!this.aliases.has(alias)) this.doubtfulAliases.add(alias);
    this.aliases.set(alias, name);
  }

  private define(
    command: CMakeCommand,
    name: string,
    words: string[],
    { scope, undecided }: RunContext,
    site: CallSite,
  ): void {
    const target = this.named(name, site);
    const [stated = ''] = /^(?:STATIC|SHARED|MODULE|OBJECT|INTERFACE|UNKNOWN)$/.exec(words[0] ?? '') ?? [];
    const type = command.name === 'add_executable' ? 'EXECUTABLE' : stated;
    target.type = target.definitions.length === 0 || target.type === type ? type : '';
    target.imported = words.includes('IMPORTED');
    target.call ??= site.outermost;
    target.directory = site.directory;
    target.definitions.push({ site, undecided });
    target.words = target.words.concat(site.command === command ? [] : site.args, words);
    if (target.imported || type === 'INTERFACE') return;
    for (const item of splitList(scope.get(DIRECTORY_LIBRARIES)))
      target.links.push({ item, scope: null, certain: true, site: null });
  }

  private link(
    name: string,
    initial: LinkScope | null,
    words: string[],
    { undecided }: RunContext,
    site: CallSite,
  ): void {
    const target = this.named(name, site);
    const certain = isImpliedBy(target, undecided);
    let scope = initial;
    splitLists(words).forEach((item) => {
      const keyword = LINK_SCOPES.get(item);
      if (keyword) scope = keyword;
      else if (!CONFIGURATION_KEYWORDS.has(item)) target.links.push({ item, scope, certain, site });
    });
  }

  private setProperties(
    { name: command }: CMakeCommand,
    args: string[],
    context: RunContext,
    site: () => CallSite,
  ): void {
    const isSingle = command === 'set_property';
    const split = args.indexOf(isSingle ? 'PROPERTY' : 'PROPERTIES');
    if (split < 0 || (isSingle && args[0] !== 'TARGET')) return;
    const names = args.slice(isSingle ? 1 : 0, split).filter((word) => !/^APPEND(?:_STRING)?$/.test(word));
    for (let index = split + 1; index < args.length; index += isSingle ? args.length : 2) {
      const scope = LINK_PROPERTIES.get(args[index] ?? '');
      const values = args.slice(index + 1, isSingle ? undefined : index + 2);
      if (scope) for (const name of names) this.link(name, scope, values, context, site());
    }
  }
}

/** The variable in which we keep the arguments of `link_libraries`, which are inherited as variables are. */
export const DIRECTORY_LIBRARIES = ' link_libraries';

/** The target exists, so the branches that lead to its every definition were taken. */
export function isImpliedBy({ definitions }: DeclaredTarget, undecided: readonly Branch[]): boolean {
  return undecided.every(
    (branch) => definitions.length > 0 && definitions.every((it) => it.undecided.includes(branch)),
  );
}
