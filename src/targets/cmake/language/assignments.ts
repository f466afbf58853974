// The commands whose work is to set variables. Those that we do not model make their outputs unknown.

import { basename, dirname, join, resolve } from 'node:path';
import { namesIn, realPath } from '../../../support/paths';
import { couldBe, isKnown, splitList, unknown, type Scope } from './scope';

type Assignment = (scope: Scope, args: string[]) => void;

const WRITES_VARIABLES = /^(?:string|math|cmake_path|execute_process|separate_arguments|get_\w+|find_(?!package)\w+)$/;
const LIST_QUERIES = new Set(['LENGTH', 'GET', 'JOIN', 'SUBLIST', 'FIND']);

const ASSIGNMENTS = new Map<string, Assignment>([
  ['set', set],
  ['unset', (scope, [name = '']) => scope.set(name, '')],
  ['project', (scope, [name = '']) => scope.set('PROJECT_NAME', name)],
  ['list', list],
  ['file', file],
  ['get_filename_component', getFilenameComponent],
  ['cmake_parse_arguments', parseArguments],
]);

export function assign(scope: Scope, command: string, args: string[]): void {
  const assignment = ASSIGNMENTS.get(command);
  if (assignment) assignment(scope, args);
  else if (WRITES_VARIABLES.test(command)) forgetAll(scope, args);
}

function forgetAll(scope: Scope, names: string[]): void {
  for (const name of names) if (scope.has(name)) scope.forget(name);
}

function set(scope: Scope, [name = '', ...values]: string[]): void {
  const cache = values.indexOf('CACHE');
  if (cache < 0) scope.set(name, values.join(';'));
  else if (!scope.has(name)) scope.set(name, values.slice(0, cache).join(';'));
}

function list(scope: Scope, [operation = '', name = '', ...rest]: string[]): void {
  if (operation !== 'APPEND') return scope.forget(LIST_QUERIES.has(operation) ? (rest.at(-1) ?? '') : name);
  scope.set(name, [scope.has(name) ? scope.get(name) : '', ...rest].filter(Boolean).join(';'));
}

/** Export files find their configurations with a `*` in a file name, which is all that this expands. */
function file(scope: Scope, args: string[]): void {
  const [operation, name = '', pattern = ''] = args;
  const directory = dirname(pattern);
  const isSimple = args.length === 3 && isKnown(pattern) && pattern.startsWith('/') && !/[*?[]/.test(directory);
  if (operation !== 'GLOB' || !isSimple) return forgetAll(scope, args);
  const wanted = basename(pattern).replaceAll('*', unknown('*'));
  const matches = namesIn(directory).filter((entry) => couldBe(wanted, entry));
  scope.set(name, matches.map((entry) => join(directory, entry)).join(';'));
}

function getFilenameComponent(scope: Scope, [name = '', path = '', part]: string[]): void {
  if (!isKnown(path) || !path.startsWith('/')) scope.forget(name);
  else if (part === 'PATH' || part === 'DIRECTORY') scope.set(name, dirname(path));
  else if (part === 'ABSOLUTE') scope.set(name, resolve(path));
  else if (part === 'REALPATH') scope.set(name, realPath(resolve(path)));
  else if (part === 'NAME') scope.set(name, basename(path));
  else scope.forget(name);
}

function parseArguments(scope: Scope, args: string[]): void {
  const fromArgv = args[0] === 'PARSE_ARGV';
  const [prefix, options = '', single = '', multiple = '', ...rest] = fromArgv ? args.slice(2) : args;
  const words = fromArgv ? splitList(scope.get('ARGV')).slice(Number(args[1])) : rest.flatMap(splitList);
  const [flags, singles] = [new Set(splitList(options)), new Set(splitList(single))];
  const unparsed: string[] = [];
  const values = new Map([...singles, ...splitList(multiple)].map((keyword): [string, string[]] => [keyword, []]));

  let keyword = '';
  for (const word of words) {
    if (flags.has(word) || values.has(word)) {
      keyword = word;
    } else {
      (values.get(keyword) ?? unparsed).push(word);
      if (singles.has(keyword)) keyword = '';
    }
  }
  for (const flag of flags) scope.set(`${prefix}_${flag}`, words.includes(flag) ? 'TRUE' : 'FALSE');
  for (const [name, items] of values) scope.set(`${prefix}_${name}`, items.join(';'));
  scope.set(`${prefix}_UNPARSED_ARGUMENTS`, unparsed.join(';'));
}
