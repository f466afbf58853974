// A CMake file is a list of commands, `name(arguments)`. An argument is bare, "quoted" or in [[brackets]]; a comment
// runs from `#` to the line's end, or is a #[[bracket]]. Control flow is commands too: `if` to `endif` and the like.

import { LinkcheckError } from '../../../model/errors';
import { damaged, lineCounter, type Span } from '../../build-file';

export interface Argument {
  text: string;
  form: 'bare' | 'quoted' | 'bracket';
}

/** Its span runs from its name to its closing parenthesis, or to that of the command that ends its block. */
export interface CMakeCommand extends Span {
  /** In lower case. */
  name: string;
  args: (Argument & Span)[];
  file: string;
  line: number;
  /** What a block command governs. */
  body: CMakeCommand[];
  /** The `elseif` and `else` commands of an `if`. */
  alternatives: CMakeCommand[];
  /** The command whose body or alternatives hold it. */
  parent: CMakeCommand | null;
}

const BLOCKS = new Set(['if', 'foreach', 'while', 'function', 'macro', 'block']);
const MAX_NESTING = 200;

const SPACE = /\s*/y;
const COMMENT = /#\[(=*)\[[^]*?(?:\]\1\]|$)|#[^\n]*/y;
const BRACKET = /\[(=*)\[\n?([^]*?)(?:\]\1\]|$)/y;
const QUOTED = /"[^"\\]*(?:\\[^][^"\\]*)*"/y;
const BARE = /[()]|(?:[^\s()#"\\]+|\\[^]|"[^"\n]*")+/y;

export function parseCMake(file: string, text: string): CMakeCommand[] {
  const commands: CMakeCommand[] = [];
  const open: CMakeCommand[] = [];
  flatCommands(file, text).forEach((command) => {
    const block = open.at(-1);
    if (block && command.name === `end${block.name}`) {
      block.end = command.end;
      open.pop();
    } else if (block?.name === 'if' && (command.name === 'elseif' || command.name === 'else')) {
      command.parent = block;
      block.alternatives.push(command);
    } else {
      command.parent = block?.alternatives.at(-1) ?? block ?? null;
      (command.parent?.body ?? commands).push(command);
      if (BLOCKS.has(command.name) && open.push(command) > MAX_NESTING) {
        throw new LinkcheckError('limit-exceeded', `blocks nest more than ${MAX_NESTING} deep`, file);
      }
    }
  });
  const [unclosed] = open;
  if (unclosed) throw damaged(file, `the ${unclosed.name}() on line ${unclosed.line} has no end`);
  return commands;
}

/** Every command, at any depth. */
export function* allCommands(commands: CMakeCommand[]): Generator<CMakeCommand> {
  for (const command of commands) {
    yield command;
    yield* allCommands(command.body);
    yield* allCommands(command.alternatives);
  }
}

/** The blocks around a command, from the inside out. */
export function blocksAround({ parent }: CMakeCommand): CMakeCommand[] {
  return parent ? [parent, ...blocksAround(parent)] : [];
}

function flatCommands(file: string, text: string): CMakeCommand[] {
  const commands: CMakeCommand[] = [];
  const lineAt = lineCounter(text);
  let command: CMakeCommand | null = null;
  let depth = 0;
  for (let start = endOfSkipped(text, 0); start < text.length;) {
    const token = tokenAt(text, start);
    if (!token) throw damaged(file, `the quote on line ${lineAt(start)} has no end`);
    const { end } = token;
    const mark = token.form === 'bare' ? token.text : '';
    if (!command) {
      const line = lineAt(start);
      if (!/^\w+$/.test(mark)) throw damaged(file, `line ${line} is not a CMake command`);
      command = {
        name: mark.toLowerCase(),
        args: [],
        file,
        line,
        start,
        end,
        body: [],
        alternatives: [],
        parent: null,
      };
    } else if (depth === 0) {
      if (mark !== '(') throw damaged(file, `line ${command.line} is not a CMake command`);
      depth = 1;
    } else if (mark === ')' && depth === 1) {
      command.end = end;
      commands.push(command);
      command = null;
      depth = 0;
    } else {
      if (mark === '(') depth++;
      if (mark === ')') depth--;
      command.args.push(token);
    }
    start = endOfSkipped(text, end);
  }
  if (command) throw damaged(file, `cut short in the command on line ${command.line}`);
  return commands;
}

/** Past white space and comments. */
function endOfSkipped(text: string, start: number): number {
  let end = text[start] === ' ' ? start + 1 : start;
  // Most often one space, or none, stands before a word.
  if (!isPrintable(text.charCodeAt(end))) end = endOf(SPACE, text, end);
  while (text[end] === '#') end = endOf(SPACE, text, endOf(COMMENT, text, end));
  return end;
}

function isPrintable(code: number): boolean {
  return code > 0x20 && code < 0x7f;
}

/** Null at a quote that has no end. */
function tokenAt(text: string, start: number): (Argument & Span) | null {
  let end;
  if (text[start] === '[' && (end = endOf(BRACKET, text, start)) > start) {
    BRACKET.lastIndex = start;
    return { text: BRACKET.exec(text)?.[2] ?? '', form: 'bracket', start, end };
  }
  if (text[start] === '"' && (end = endOf(QUOTED, text, start)) > start)
    return { text: text.slice(start + 1, end - 1), form: 'quoted', start, end };
  end = endOf(BARE, text, start);
  return end > start ? { text: text.slice(start, end), form: 'bare', start, end } : null;
}

/** `start` itself where the pattern does not match there. */
function endOf(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : start;
}

/** `text` as one argument of a command. */
export function quoteArgument(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `"${text.replace(/["\\$]/g, '\\$&')}"`;
}
