// A CMake file is a list of commands, `name(arguments)`. An argument is bare, "quoted" or in [[brackets]]; a comment
// runs from `#` to the line's end, or is a #[[bracket]]. Control flow is commands too: `if` to `endif` and the like.

import { LinkcheckError } from '../../../model/errors';
import { damaged } from '../../build-file';

export interface Argument {
  text: string;
  form: 'bare' | 'quoted' | 'bracket';
}

export interface Command {
  /** In lower case. */
  name: string;
  args: Argument[];
  file: string;
  line: number;
  /** What a block command governs. */
  body: Command[];
  /** The `elseif` and `else` commands of an `if`. */
  alternatives: Command[];
}

const BLOCKS = new Set(['if', 'foreach', 'while', 'function', 'macro', 'block']);
const MAX_NESTING = 200;

const TOKEN = new RegExp(
  [
    /(?<skipped>\s+|#\[(?<commentLevel>=*)\[[^]*?(?:\]\k<commentLevel>\]|$)|#[^\n]*)/,
    /\[(?<level>=*)\[\n?(?<bracket>[^]*?)(?:\]\k<level>\]|$)/,
    /"(?<quoted>[^"\\]*(?:\\[^][^"\\]*)*)"/,
    /[()]|(?:[^\s()#"\\]+|\\[^]|"[^"\n]*")+/,
  ]
    .map((part) => part.source)
    .join('|'),
  'y',
);

export function parseCMake(file: string, text: string): Command[] {
  const commands: Command[] = [];
  const open: Command[] = [];
  for (const command of flatCommands(file, text)) {
    const block = open.at(-1);
    if (block && command.name === `end${block.name}`) {
      open.pop();
    } else if (block?.name === 'if' && (command.name === 'elseif' || command.name === 'else')) {
      block.alternatives.push(command);
    } else {
      ((block?.alternatives.at(-1) ?? block)?.body ?? commands).push(command);
      if (BLOCKS.has(command.name) && open.push(command) > MAX_NESTING) {
        throw new LinkcheckError('limit-exceeded', `blocks nest more than ${MAX_NESTING} deep`, file);
      }
    }
  }
  const [unclosed] = open;
  if (unclosed) throw damaged(file, `the ${unclosed.name}() on line ${unclosed.line} has no end`);
  return commands;
}

/** Every command, at any depth. */
export function* allCommands(commands: Command[]): Generator<Command> {
  for (const command of commands) {
    yield command;
    yield* allCommands(command.body);
    yield* allCommands(command.alternatives);
  }
}

function* flatCommands(file: string, text: string): Generator<Command> {
  let command: Command | null = null;
  let depth = 0;
  for (const { text: token, form, line } of tokens(file, text)) {
    const mark = form === 'bare' ? token : '';
    if (!command) {
      if (!/^\w+$/.test(mark)) throw damaged(file, `line ${line} is not a CMake command`);
      command = { name: token.toLowerCase(), args: [], file, line, body: [], alternatives: [] };
    } else if (depth === 0) {
      if (mark !== '(') throw damaged(file, `line ${command.line} is not a CMake command`);
      depth = 1;
    } else {
      depth += Number(mark === '(') - Number(mark === ')');
      if (depth > 0) {
        command.args.push({ text: token, form });
      } else {
        yield command;
        command = null;
      }
    }
  }
  if (command) throw damaged(file, `cut short in the command on line ${command.line}`);
}

function* tokens(file: string, text: string): Generator<Argument & { line: number }> {
  let line = 1;
  let nextBreak = text.indexOf('\n');
  for (let offset = 0; offset < text.length;) {
    for (; nextBreak >= 0 && nextBreak < offset; nextBreak = text.indexOf('\n', nextBreak + 1)) line++;
    TOKEN.lastIndex = offset;
    const match = TOKEN.exec(text);
    if (!match?.groups) throw damaged(file, `the quote on line ${line} has no end`);
    offset += match[0].length;
    const { skipped, bracket, quoted } = match.groups;
    if (bracket !== undefined) yield { text: bracket, form: 'bracket', line };
    else if (quoted !== undefined) yield { text: quoted, form: 'quoted', line };
    else if (skipped === undefined) yield { text: match[0], form: 'bare', line };
  }
}

/** `text` as one argument of a command. */
export function quoteArgument(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `"${text.replace(/["\\$]/g, '\\$&')}"`;
}
