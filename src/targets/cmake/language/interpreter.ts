// Follows CMake code without running it: variables, conditions, loops, functions and includes, as far as the text
// decides them. Where it does not, every branch is followed, and what happens there is marked as uncertain.
// Nothing is executed or written, so it is safe on a stranger's files.

import { dirname } from 'node:path';
import { LinkcheckError } from '../../../model/errors';
import { memo } from '../../../support/collections';
import { readBuildFile } from '../../build-file';
import { assign } from './assignments';
import { evaluateCondition, type World } from './conditions';
import { Scope, isKnown, splitList, unknown } from './scope';
import { parseCMake, type Command } from './syntax';

const MAX_STEPS = 2_000_000;
const MAX_DEPTH = 400;
const MAX_RECURSION = 3;

export interface Context {
  scope: Scope;
  /** Whether CMake is sure to come this way. */
  certain: boolean;
  /** The command of the first file that led here. */
  outermost: Command | null;
  /** What `PARENT_SCOPE` means. */
  caller: Scope | null;
}

export interface Observer extends World {
  /** Sees each command, with its arguments expanded, other than control flow and the calls of known functions. */
  observe(command: Command, args: string[], context: Context): void;
}

/** How a list of commands ended. After `maybe`, a jump may or may not have been taken. */
type Jump = 'return' | 'break' | 'continue' | 'maybe' | null;

/** Parses each file once. */
export class Listfiles {
  private readonly parsed = new Map<string, Command[]>();

  commandsOf(file: string): Command[] {
    return memo(this.parsed, file, () => parseCMake(file, readBuildFile(file)));
  }
}

export class Interpreter {
  private readonly definitions = new Map<string, Command>();
  private readonly active: unknown[] = [];
  private steps = 0;
  private depth = 0;

  constructor(
    private readonly observer: Observer,
    private readonly files = new Listfiles(),
  ) {}

  /** Makes a `function` or `macro` callable. */
  define(definition: Command): void {
    this.definitions.set(definition.args[0]?.text.toLowerCase() ?? '', definition);
  }

  include(file: string, context: Context): void {
    const { scope } = context;
    const outer = ['CMAKE_CURRENT_LIST_FILE', 'CMAKE_CURRENT_LIST_DIR'].map((name) => [name, scope.get(name)] as const);
    scope.set('CMAKE_CURRENT_LIST_FILE', file);
    scope.set('CMAKE_CURRENT_LIST_DIR', dirname(file));
    this.enter(file, this.files.commandsOf(file), context);
    for (const [name, value] of outer) scope.set(name, value);
  }

  /** An undecided recursion has no end, so it is followed only a little way. */
  private enter(identity: unknown, body: Command[], context: Context): void {
    if (this.active.filter((entered) => entered === identity).length >= MAX_RECURSION) return;
    this.active.push(identity);
    this.run(body, context);
    this.active.pop();
  }

  private run(commands: Command[], initial: Context): Jump {
    let context = initial;
    let jump: Jump = null;
    this.depth++;
    for (const command of commands) {
      const result = this.step(command, context);
      if (result === 'maybe') context = { ...context, certain: false };
      jump ??= result;
      if (result !== null && result !== 'maybe') break;
    }
    this.depth--;
    return jump;
  }

  private step(command: Command, context: Context): Jump {
    this.spend(command);
    const { name } = command;
    if (name === 'return' || name === 'break' || name === 'continue') return name;
    if (name === 'if') return this.branch(command, context);
    if (name === 'while') return this.either([command.body, []], context);
    if (name === 'block') return this.run(command.body, context);
    if (name === 'function' || name === 'macro') {
      this.define(command);
      return null;
    }
    const args = command.args.flatMap((argument) => context.scope.expand(argument));
    if (name === 'foreach') return this.loop(command, args, context);
    this.invoke(command, args, { ...context, outermost: context.outermost ?? command });
    return null;
  }

  private spend(command: Command): void {
    if (++this.steps <= MAX_STEPS && this.depth <= MAX_DEPTH) return;
    throw new LinkcheckError('limit-exceeded', 'its CMake code takes too many steps to follow', command.file);
  }

  private invoke(command: Command, args: string[], context: Context): void {
    const definition = this.definitions.get(command.name);
    if (definition) return this.call(definition, args, context);
    if (command.name === 'set' && args.at(-1) === 'PARENT_SCOPE') {
      const [name = '', ...values] = args.slice(0, -1);
      return context.caller?.set(name, context.certain ? values.join(';') : unknown(name));
    }
    assign(context.scope, command.name, args);
    this.observer.observe(command, args, context);
  }

  private call(definition: Command, args: string[], context: Context): void {
    const parameters = definition.args.slice(1).map(({ text }) => text);
    const bindings = new Map([
      ...parameters.map((name, index) => [name, args[index] ?? unknown(name)] as const),
      ...args.map((value, index) => [`ARGV${index}`, value] as const),
      ['ARGV', args.join(';')],
      ['ARGN', args.slice(parameters.length).join(';')],
    ]);
    const { scope } = context;
    if (definition.name === 'function') {
      return this.enter(definition, definition.body, { ...context, scope: new Scope(scope, bindings), caller: scope });
    }
    const hidden = [...bindings.keys()].map((name) => [name, scope.get(name)] as const);
    for (const [name, value] of bindings) scope.set(name, value);
    this.enter(definition, definition.body, context);
    for (const [name, value] of hidden) scope.set(name, value);
  }

  private branch(command: Command, context: Context): Jump {
    const possible: Command[][] = [];
    for (const { name, args, body } of [command, ...command.alternatives]) {
      const truth = name === 'else' || evaluateCondition(args, context.scope, this.observer);
      if (truth && possible.length === 0) return this.run(body, context);
      if (truth) return this.either([...possible, body], context);
      if (truth === null) possible.push(body);
    }
    return possible.length === 0 ? null : this.either([...possible, []], context);
  }

  private either(bodies: Command[][], context: Context): Jump {
    const branches = bodies.map((body) => {
      const scope = new Scope(context.scope);
      return { scope, jump: this.run(body, { ...context, scope, certain: false }) };
    });
    context.scope.merge(branches.map(({ scope }) => scope));
    return branches.some(({ jump }) => jump !== null) ? 'maybe' : null;
  }

  private loop(command: Command, [variable = '', ...words]: string[], context: Context): Jump {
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
  if (words[0] === 'RANGE' || words[1] === 'ZIP_LISTS') return [unknown(variable)];
  if (words[0] !== 'IN') return words;
  const items = words.includes('ITEMS') ? words.indexOf('ITEMS') : words.length;
  return [...words.slice(2, items).flatMap((name) => splitList(scope.get(name))), ...words.slice(items + 1)];
}

/** The context in which a first file starts. */
export function topContext(variables: Iterable<readonly [string, string]>): Context {
  return { scope: new Scope(null, new Map(variables)), certain: true, outermost: null, caller: null };
}
