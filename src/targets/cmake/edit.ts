import { dirname, join, relative } from 'node:path';
import type { Edit } from '../../model/report';
import { unique } from '../../support/collections';
import { isFile, readTextOrNull, realPath } from '../../support/paths';
import type { Attempt } from '../build-system';
import type { Addition, CMakeImport } from '../types';
import { recordedDefinition } from './file-api';
import { quoteArgument } from './language/syntax';
import type { CMakeTarget, Project } from './project';
import type { SourceFacts, Sources } from './sources';

/** An item for `target_link_libraries`, and the command that must come before it. */
interface LinkItem {
  name: string;
  lookup?: string;
}

const NO_FACTS: SourceFacts = { line: null, signature: null, foundPackages: [], pkgConfigTargets: new Map() };

/** Writes edits that work when appended to the `CMakeLists.txt` of the target's directory. */
export class Editor {
  constructor(
    private readonly project: Project,
    private readonly sources: Sources,
    private readonly attempt: Attempt,
  ) {}

  edit(user: CMakeTarget, additions: Addition[]): Edit {
    const recorded = this.attempt(() => recordedDefinition(user.tree, user.name));
    const file = recorded?.file ?? this.listfileOf(user);
    const facts =
      (file !== null && isFile(file) && this.attempt(() => this.sources.factsAbout(user.name, file))) || NO_FACTS;
    const items = additions.map((addition) => this.itemFor(addition, user, facts));
    const lookups = unique(items.flatMap(({ lookup }) => lookup ?? []));
    const names = unique(items.map(({ name }) => quoteArgument(name))).join(' ');
    return {
      file,
      line: recorded?.line ?? facts.line,
      text: [...lookups, ...linkCommands(user, names, facts)].join('\n'),
    };
  }

  /** A build directory need not be named as its source directory is; its install script tells. */
  private listfileOf({ tree, directory }: CMakeTarget): string | null {
    const script = readTextOrNull(join(directory, 'cmake_install.cmake')) ?? '';
    const mirrored = join(this.sources.topDirectory, relative(tree, directory));
    const file = join(/^# Install script for directory: (.+)/.exec(script)?.[1] ?? mirrored, 'CMakeLists.txt');
    return isFile(file) ? file : null;
  }

  private itemFor({ target, flag }: Addition, user: CMakeTarget, facts: SourceFacts): LinkItem {
    if (target?.tree === user.tree) return { name: target.name };
    const from = target?.imported?.();
    const imported = target && from && this.importedItem(target.name, from, flag, facts);
    const module = target?.pkgConfig ? facts.pkgConfigTargets.get(target.name) : undefined;
    return imported ?? { name: module ?? this.plainName(flag) };
  }

  private importedItem(name: string, from: CMakeImport, flag: string, facts: SourceFacts): LinkItem | null {
    const directory = dirname(from.configFile);
    const cached = this.sources.cache.get(`${from.package}_DIR`);
    const isFound = cached !== undefined && realPath(cached) === realPath(directory);
    const covers = (args: string[]): boolean => from.components.every((part) => args.includes(part));
    if (isFound && facts.foundPackages.some((args) => args[0] === from.package && covers(args))) return { name };
    // A system library needs no package, and a project that has found another copy would keep to that one.
    if (!isFound && (flag.startsWith('-') || (cached !== undefined && !cached.endsWith('NOTFOUND')))) return null;
    const components = from.components.length > 0 ? ['COMPONENTS', ...from.components] : [];
    const where = isFound ? [] : ['PATHS', directory, 'NO_DEFAULT_PATH'];
    const args = [from.package, 'CONFIG', 'REQUIRED', ...components, ...where];
    return { name, lookup: `find_package(${args.map(quoteArgument).join(' ')})` };
  }

  /** `z` for `-lz`, unless the project has a target of that name. */
  private plainName(flag: string): string {
    const name = /^-l([^:].*)/.exec(flag)?.[1];
    return name === undefined || this.project.targets().some((target) => target.name === name) ? flag : name;
  }
}

/** CMake refuses to mix the two signatures. Setting the property that both set is right with either. */
function linkCommands({ name, kind }: CMakeTarget, items: string, { signature }: SourceFacts): string[] {
  if (signature !== null)
    return [`target_link_libraries(${name} ${signature === 'keyword' ? 'PRIVATE ' : ''}${items})`];
  const properties = kind === 'static' ? ['LINK_LIBRARIES', 'INTERFACE_LINK_LIBRARIES'] : ['LINK_LIBRARIES'];
  return properties.map((property) => `set_property(TARGET ${name} APPEND PROPERTY ${property} ${items})`);
}
