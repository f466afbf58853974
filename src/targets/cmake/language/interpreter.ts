// Follows CMake code without running it: variables, conditions, loops, functions and includes, as far as the text
// decides them. Where it does not, every branch is followed, and what happens there is marked as uncertain.
// Nothing is executed or written, so it is safe on a stranger's files.

import { dirname } from 'node:path';
import { LinkcheckError } from '../../../model/errors';
import { memo } from '../../../support/collections';
import { readBuildFile } from '../../build-file';
import { assign } from './assignments';
import { evaluateCondition, type World } from './conditions';
import { Scope, isKnown, splitList, unknown, type Defaults } from './scope';
import { parseCMake, type CMakeCommand } from './syntax';

const MAX_STEPS = 2_000_000;
const MAX_DEPTH = 400;
const MAX_RECURSION = 3;
/** A loop with more turns is followed once, as one whose turns are unknown. */
const MAX_TURNS = 1000;

/** The body of a branch or loop, or the rest of one after a `return`, which CMake may or may not have run. */
export type Branch = CMakeCommand[] | CMakeCommand;

export interface RunContext {
  scope: Scope;
  /** Whether CMake is sure to come this way. */
  certain: boolean;
  /** The branches on the way here that the text does not decide. */
  undecided: readonly Branch[];
  /** What `PARENT_SCOPE` means, and how many branches were undecided there. */
  caller: { scope: Scope; undecided: number } | null;
}

export interface Observer extends World {
  /** Sees each command, with its arguments expanded, other than control flow and the calls of known functions. */
  observe(command: CMakeCommand, args: string[], context: RunContext): void;
  /** Sees each call of a known function or macro, and must `proceed` with it. */
  observeCall?(command: CMakeCommand, args: string[], context: RunContext, proceed: () => void): void;
}

/** How a list of commands ended. After `maybe`, a jump may or may not have been taken. */
type Jump = 'return' | 'break' | 'continue' | 'maybe' | null;

/** Parses each file once. */
export class Listfiles {
  private readonly parsed = new Map<string, CMakeCommand[]>();

  /** `earlier` has read the same files, before some of them changed. */
  constructor(
    readonly read: (file: string) => string = readBuildFile,
    private readonly earlier?: Listfiles,
  ) {}

  commandsOf(file: string): CMakeCommand[] {
    return memo(this.parsed, file, () => {
      const text = this.read(file);
      return this.earlier?.read(file) === text ? this.earlier.commandsOf(file) : parseCMake(file, text);
    });
  }
}

export class Interpreter {
  private readonly active: unknown[] = [];
  private steps = 0;
  private depth = 0;

  constructor(
    private readonly observer: Observer,
    private readonly files = new Listfiles(),
    /** The functions and macros, by name in lower case. */
    private readonly functions = new Map<string, CMakeCommand>(),
  ) {}

  include(file: string, context: RunContext): void {
    const bindings = new Map([
      ['CMAKE_CURRENT_LIST_FILE', file],
      ['CMAKE_CURRENT_LIST_DIR', dirname(file)],
    ]);
    this.enterInPlace(file, this.files.commandsOf(file), bindings, context);
  }

  run(commands: CMakeCommand[], initial: RunContext): Jump {
    let context = initial;
    let jump: Jump = null;
    this.depth++;
    for (const command of commands) {
      const result = this.step(command, context);
      if (result === 'maybe') context = within(context, command);
      jump ??= result;
      if (result !== null && result !== 'maybe') break;
    }
    this.depth--;
    return jump;
  }

  /** An undecided recursion has no end, so it is followed only a little way. */
  private enter(identity: unknown, body: CMakeCommand[], context: RunContext): void {
    if (this.active.filter((entered) => entered === identity).length >= MAX_RECURSION) return;
    this.active.push(identity);
    this.run(body, context);
    this.active.pop();
  }

  /** A file or a macro runs in its caller's scope, with some variables of its own. */
  private enterInPlace(
    identity: unknown,
    body: CMakeCommand[],
    bindings: Map<string, string>,
    context: RunContext,
  ): void {
    const { scope } = context;
    const hidden = [...bindings.keys()].map((name) => [name, scope.lookup(name)] as const);
    for (const [name, value] of bindings) scope.set(name, value);
    this.enter(identity, body, context);
    for (const [name, value] of hidden) scope.set(name, value);
  }

  private step(command: CMakeCommand, context: RunContext): Jump {
    this.spend(command);
    const { name } = command;
    if (name === 'return' || name === 'break' || name === 'continue') return name;
    if (name === 'if') return this.branch(command, context);
    if (name === 'while') return this.repeat(command, context);
    if (name === 'block') return this.run(command.body, context);
    if (name === 'function' || name === 'macro') {
      this.functions.set(functionName(command), command);
      return null;
    }
    const args = context.scope.expandAll(command.args);
    if (name === 'foreach') return this.loop(command, args, context);
    this.invoke(command, args, context);
    return null;
  }

  private spend(command: CMakeCommand): void {
    if (++this.steps <= MAX_STEPS && this.depth <= MAX_DEPTH) return;
    throw new LinkcheckError('limit-exceeded', 'its CMake code takes too many steps to follow', command.file);
  }

  private invoke(command: CMakeCommand, args: string[], context: RunContext): void {
    const definition = this.functions.get(command.name);
    if (definition) {
      const proceed = (): void => this.call(definition, args, context);
      return this.observer.observeCall ? this.observer.observeCall(command, args, context, proceed) : proceed();
    }
    if (command.name === 'set' && args.at(-1) === 'PARENT_SCOPE') {
      const [name = '', ...values] = args.slice(0, -1);
      const { caller, undecided } = context;
      return caller?.scope.set(name, undecided.length === caller.undecided ? values.join(';') : unknown(name));
    }
    // A function that replaces a command reaches the original under its name with an underscore.
    const isReplaced = command.name.startsWith('_') && this.functions.has(command.name.slice(1));
    const builtin = isReplaced ? { ...command, name: command.name.slice(1) } : command;
    assign(context.scope, builtin.name, args);
    this.observer.observe(builtin, args, context);
  }

  private call(definition: CMakeCommand, args: string[], context: RunContext): void {
    const parameters = definition.args.slice(1).map(({ text }) => text);
    const bindings = new Map([
      ...parameters.map((name, index) => [name, args[index] ?? unknown(name)] as const),
      ...args.map((value, index) => [`ARGV${index}`, value] as const),
      ['ARGC', args.every(isKnown) ? String(args.length) : unknown('ARGC')],
      ['ARGV', args.join(';')],
      ['ARGN', args.slice(parameters.length).join(';')],
    ]);
    if (definition.name === 'macro') return this.enterInPlace(definition, definition.body, bindings, context);
    const inner = nestedContext(context);
    for (const [name, value] of bindings) inner.scope.set(name, value);
    this.enter(definition, definition.body, inner);
  }

  private branch(command: CMakeCommand, context: RunContext): Jump {
    const possible: CMakeCommand[][] = [];
    for (const { name, args, body } of [command, ...command.alternatives]) {
      const truth = name === 'else' || evaluateCondition(args, context.scope, this.observer);
      if (truth && possible.length === 0) return this.run(body, context);
      if (truth) return this.either([...possible, body], context);
      if (truth === null) possible.push(body);
    }
    return possible.length === 0 ? null : this.either([...possible, []], context);
  }

  private either(bodies: CMakeCommand[][], context: RunContext): Jump {
    const branches = bodies.map((body) => {
      const scope = context.scope.child();
      return { scope, jump: this.run(body, { ...within(context, body), scope }) };
    });
    context.scope.merge(branches.map(({ scope }) => scope));
    return branches.some(({ jump }) => jump !== null) ? 'maybe' : null;
  }

  private repeat(command: CMakeCommand, context: RunContext): Jump {
    for (let turn = 0; ; turn++) {
      const truth = turn < MAX_TURNS ? evaluateCondition(command.args, context.scope, this.observer) : null;
      if (truth === false) return null;
      const jump = truth ? this.run(command.body, context) : this.either([command.body, []], context);
      if (jump === 'return') return jump;
      if (truth === null || jump === 'break' || jump === 'maybe') return null;
    }
  }

  private loop(command: CMakeCommand, [variable = '', ...words]: string[], context: RunContext): Jump {
    for (const item of loopItems(variable, words, context.scope)) {
      this.spend(command);
      context.scope.set(variable, item);
      const jump = isKnown(item) ? this.run(command.body, context) : this.either([command.body, []], context);
      if (jump === 'return') return jump;
      if (jump === 'break') break;
    }
    return null;
  }
}

function loopItems(variable: string, words: string[], scope: Scope): string[] {
  if (words[0] === 'RANGE') return range(words.slice(1).map(Number)) ?? [unknown(variable)];
  if (words.includes('ZIP_LISTS')) return [unknown(variable)];
  if (words[0] !== 'IN') return words;
  const items = words.includes('ITEMS') ? words.indexOf('ITEMS') : words.length;
  return [...words.slice(2, items).flatMap((name) => splitList(scope.get(name))), ...words.slice(items + 1)];
}

function range(bounds: number[]): string[] | null {
  const [start = 0, stop = 0, step = 1] = bounds.length === 1 ? [0, ...bounds] : bounds;
  const length = Math.floor((stop - start) / step) + 1;
  return length > 0 && length <= MAX_TURNS ? Array.from({ length }, (_, turn) => String(start + turn * step)) : null;
}

function within(context: RunContext, branch: Branch): RunContext {
  return { ...context, certain: false, undecided: [...context.undecided, branch] };
}

export function functionName(definition: CMakeCommand): string {
  return definition.args[0]?.text.toLowerCase() ?? '';
}

/** The context of a function or subdirectory that is entered from `context`. */
export function nestedContext({ scope, certain, undecided }: RunContext): RunContext {
  return { scope: scope.child(), certain, undecided, caller: { scope, undecided: undecided.length } };
}

/** The context in which a first file starts. */
export function topContext(variables: Iterable<readonly [string, string]>, defaults?: Defaults): RunContext {
  const scope = new Scope(defaults);
  for (const [name, value] of variables) scope.set(name, value);
  return { scope, certain: true, undecided: [], caller: null };
}
