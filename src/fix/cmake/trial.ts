// We do not know what a wrapper does with its arguments, so we try: change the call's text, follow it again from the
// variables that it had, and see what is linked.

import { append } from '../../support/collections';
import { statOrNull } from '../../support/paths';
import {
  Declarations,
  LINK_SCOPES,
  type DeclaredLink,
  type LinkCall,
  type CallSite,
} from '../../targets/cmake/declarations';
import { keywordsOf } from '../../targets/cmake/language/assignments';
import type { Truth } from '../../targets/cmake/language/conditions';
import { Interpreter, type RunContext, type Observer } from '../../targets/cmake/language/interpreter';
import { isKnown, splitList, splitLists } from '../../targets/cmake/language/scope';
import { allCommands, parseCMake, type CMakeCommand } from '../../targets/cmake/language/syntax';
import type { ProjectTrace } from '../../targets/cmake/trace';
import { applySplices, type Splice } from '../placement';

export class Trial implements Observer {
  readonly declarations = new Declarations();
  /** The keywords that take no value, and those that take some. */
  readonly flags = new Set<string>();
  readonly keywords = new Set<string>();
  /** What each list of `cmake_parse_arguments` came to hold, as `KEYWORD word`. */
  readonly parsed = new Set<string>();
  /** What it takes for source files. */
  private readonly files: string[] = [];
  private errors = 0;

  constructor(
    private readonly trace: ProjectTrace,
    private readonly site: CallSite,
    text: string,
    splices: Splice[] = [],
  ) {
    const { command, definition, scope } = site;
    const { files, functions } = trace.input;
    // Another directory may since have given the name to a function of its own.
    if (definition) functions.set(command.name, definition);
    const moved = splices.map((it) => ({ ...it, start: it.start - command.start, end: it.end - command.start }));
    const commands = parseCMake(command.file, applySplices(text.slice(command.start, command.end), moved));
    new Interpreter(this, files, functions).run(commands, {
      scope: scope.child(),
      certain: true,
      undecided: [],
      caller: null,
    });
  }

  isTarget(name: string): Truth {
    return (
      Boolean(this.declarations.targets.get(name)?.definitions.length) || this.trace.isTarget(name, this.site.order)
    );
  }

  exists(path: string): boolean {
    return statOrNull(path) !== null;
  }

  /** A wrapper that parses its arguments by hand compares each with its keywords. */
  observeCall(command: CMakeCommand, _args: string[], _context: RunContext, proceed: () => void): void {
    for (const { args } of allCommands(this.trace.input.functions.get(command.name)?.body ?? [])) {
      args.forEach(
        ({ text }, index) => args[index - 1]?.text === 'STREQUAL' && /^[A-Z_]+$/.test(text) && this.keywords.add(text),
      );
    }
    proceed();
  }

  observe(command: CMakeCommand, args: string[], context: RunContext): void {
    const [first = '', second = '', third = ''] = args;
    this.declarations.record(command, args, context, () => this.site);
    if (command.name === 'cmake_parse_arguments') {
      const { flags, singles, lists } = keywordsOf(args);
      for (const flag of flags) this.flags.add(flag);
      for (const keyword of [...singles, ...lists]) this.keywords.add(keyword);
      const valuesOf = (keyword: string): string[] =>
        splitList(context.scope.get(`${first === 'PARSE_ARGV' ? third : first}_${keyword}`));
      for (const keyword of lists) for (const word of valuesOf(keyword)) this.parsed.add(`${keyword} ${word}`);
    } else if (/^(?:add_library|add_executable|target_sources)$/.test(command.name)) {
      append(this.files, splitLists(args));
    } else if (command.name === 'message' && /^(?:FATAL|SEND)_ERROR$/.test(first) && context.certain) {
      this.errors++;
    } else if (command.name === 'target_link_libraries' && isKnown(second) && !LINK_SCOPES.has(second)) {
      if (args.slice(2).some((word) => LINK_SCOPES.has(word))) this.errors++;
    } else if (command.name === 'get_target_property' && !isKnown(context.scope.get(first))) {
      context.scope.set(first, this.trace.declarations.propertyOf(second, third) ?? context.scope.get(first));
    }
  }

  linksOf(target: string): DeclaredLink[] {
    return this.declarations.targets.get(target)?.links ?? [];
  }

  linkCallsOf(target: string): LinkCall[] {
    return this.declarations.targets.get(target)?.linkCalls ?? [];
  }

  /** Whether all that differs from `before` is links to `word`, for `user` or for targets that the same call defines. */
  onlyAdds(word: string, user: string, before: Trial): boolean {
    if (this.errors > before.errors || this.files.join() !== before.files.join()) return false;
    const names = new Set([...this.declarations.targets.keys(), ...before.declarations.targets.keys()]);
    return [...names].every((name) => {
      const [old, now] = [before.linksOf(name), this.linksOf(name)];
      const mayGain = name === user || Boolean(this.declarations.targets.get(name)?.definitions.length);
      return lacking(now, old).length === 0 && lacking(old, now).every(({ item }) => mayGain && item.includes(word));
    });
  }
}

/** The known links among `wanted` that `links` does not have. */
function lacking(links: DeclaredLink[], wanted: DeclaredLink[]): DeclaredLink[] {
  return wanted.filter(
    ({ item, scope }) => isKnown(item) && !links.some((it) => it.item === item && it.scope === scope),
  );
}
