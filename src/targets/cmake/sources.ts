// What only a project's CMake code tells about a target: where it is defined, what it links directly, which signature
// of target_link_libraries it uses, and which packages its directory sees.

import { dirname, join } from 'node:path';
import { LinkcheckError } from '../../model/errors';
import { groupBy, once, unique } from '../../support/collections';
import { isFile, isWithin, statOrNull } from '../../support/paths';
import { keepingTexts } from '../build-file';
import type { Attempt } from '../build-system';
import { LINK_SCOPES, type Declarations } from './declarations';
import { Listfiles, functionName } from './language/interpreter';
import { couldBe, isKnown } from './language/scope';
import { allCommands, type CMakeCommand } from './language/syntax';
import { ProjectTrace } from './trace';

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

export class Sources {
  readonly read: Listfiles['read'];
  readonly topDirectory: string;
  readonly tree: string;

  constructor(
    readonly cache: Map<string, string>,
    private readonly allListfiles: () => string[],
    private readonly attempt: Attempt = ignoringDamage,
    readonly files = new Listfiles(keepingTexts()),
  ) {
    this.topDirectory = cache.get('CMAKE_HOME_DIRECTORY') ?? '/';
    this.tree = cache.get('CMAKE_CACHEFILE_DIR') ?? '/';
    this.read = files.read;
  }

  /** The same project, as it would be if its files read like this. */
  rereadWith(read: (file: string) => string): Sources {
    return new Sources(this.cache, this.allListfiles, ignoringDamage, new Listfiles(read, this.files));
  }

  readonly trace = once(() => {
    const { tree, topDirectory, cache, files, attempt } = this;
    const definitions = this.commandsIn(/\b(?:function|macro)\s*\(/i).filter(({ name }) =>
      /^(?:function|macro)$/.test(name),
    );
    const functions = new Map(definitions.map((definition) => [functionName(definition), definition]));
    return new ProjectTrace({ tree, topDirectory, cache, listfiles: this.listfiles(), files, functions, attempt });
  });

  declarations(): Declarations {
    return this.trace().declarations;
  }

  isEditedSinceConfigure(file: string): boolean {
    return (statOrNull(file)?.mtimeMs ?? 0) > this.configuredAt();
  }

  private readonly configuredAt = once(() => statOrNull(join(this.tree, 'CMakeFiles/cmake.check_cache'))?.mtimeMs ?? 0);

  factsAbout(target: string, file: string): SourceFacts {
    const definitions = this.declarations().targets.get(target)?.definitions ?? [];
    const [call, ...others] = unique(definitions.map(({ site }) => site.outermost));
    const lookups = this.trace().lookupsIn(dirname(file));
    const modules = lookups.filter(
      ({ command, args }) => command === 'pkg_check_modules' && args.includes('IMPORTED_TARGET'),
    );
    return {
      line: call?.file === file && others.length === 0 ? call.line : null,
      signature: this.signatureOf(target),
      foundPackages: lookups.filter(({ command }) => command !== 'pkg_check_modules').map(({ args }) => args),
      pkgConfigTargets: new Map(
        modules.flatMap(({ args: [prefix, ...names] }) =>
          names.map((name) => [name.replace(/[<>=].*/, ''), `PkgConfig::${prefix}`]),
        ),
      ),
    };
  }

  /** The project's and its packages' files, and those of CMake's own modules that link something. */
  private readonly listfiles = once(() => {
    const modules = this.cache.get('CMAKE_ROOT');
    return unique(this.allListfiles())
      .filter((file) => /(?:\.cmake|\/CMakeLists\.txt)$/.test(file))
      .filter((file) => !modules || !isWithin(file, modules) || this.matches(file, /^\s*target_link_libraries/im));
  });

  private matches(file: string, pattern: RegExp): boolean {
    return isFile(file) && pattern.test(this.attempt(() => this.read(file)) ?? '');
  }

  /** The commands, at any depth, of the files whose text matches. */
  private commandsIn(pattern: RegExp): CMakeCommand[] {
    const files = this.listfiles().filter((file) => this.matches(file, pattern));
    return files.flatMap((file) => [...allCommands(this.attempt(() => this.files.commandsOf(file)) ?? [])]);
  }

  /** Every `target_link_libraries`, whether or not it ran, by its first argument as written. */
  private readonly writtenLinks = once(() => {
    const calls = this.commandsIn(/target_link_libraries/i).filter(({ name }) => name === 'target_link_libraries');
    return groupBy(calls, ({ args }) => args[0]?.text);
  });

  private readonly partlyNamed = once(() => [...this.declarations().targets].filter(([name]) => !isKnown(name)));

  signatureOf(name: string): Signature | null {
    const sure = this.firstLinkWords(name);
    const isDefined = (this.declarations().targets.get(name)?.definitions.length ?? 0) > 0;
    const alike = this.partlyNamed().filter(([other]) => couldBe(other, name));
    // Once our target's definition is found, a name that another definition uses is another target's.
    const possible = alike.flatMap(([, { definitions, linkCalls }]) =>
      isDefined && definitions.length > 0 ? [] : linkCalls,
    );
    const words = sure.length > 0 ? sure : possible.flatMap(({ first }) => first ?? []);
    const decided = words.filter((word) => !this.trace().maybeKeywords.has(word));
    const [signature, ...others] = unique(decided.map((word) => (LINK_SCOPES.has(word) ? 'keyword' : 'plain')));
    if (others.length > 0) return null;
    if (signature) return signature === 'plain' && sure.length === 0 ? null : signature;
    const isAccountedFor = isDefined || alike.some(([, { definitions }]) => definitions.length > 0);
    return words.length === 0 && isAccountedFor ? 'keyword' : null;
  }

  /** The word after the name in each of a target's calls. Failing those, the calls of other configurations bind us too. */
  private firstLinkWords(name: string): string[] {
    const target = this.declarations().targets.get(name);
    const run = target?.linkCalls.flatMap(({ first }) => first ?? []) ?? [];
    if (run.length > 0) return run;
    const { command } = target?.definitions[0]?.site ?? {};
    const spelling = command?.args[0]?.text ?? '';
    const beside = spelling.includes('$')
      ? this.writtenLinks()
          .get(spelling)
          ?.filter(({ file }) => file === command?.file)
      : [];
    const calls = [...(this.writtenLinks().get(name) ?? []), ...(beside ?? [])];
    return calls.flatMap(({ args }) => args[1]?.text ?? []);
  }
}

/** The user has been warned at the first reading. */
function ignoringDamage<T>(work: () => T): T | null {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof LinkcheckError) return null;
    throw thrown;
  }
}
