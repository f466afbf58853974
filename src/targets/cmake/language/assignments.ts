// The commands whose work is to set variables. Those that we do not model make their outputs unknown.

import { basename, dirname, join, relative, resolve } from 'node:path';
import { namesIn, realPath } from '../../../support/paths';
import { list } from './lists';
import { couldBe, isKnown, splitList, splitLists, unknown, type Scope } from './scope';
import { setOrForget, string } from './strings';

type Assigner = (scope: Scope, args: string[]) => void;

const NAMES_RESULT_FIRST = /^(?:separate_arguments|get_\w+)$/;
/** These keep their result in the cache, and do not search again. */
const SEARCHES = /^find_(?:file|library|path|program)$/;

const ASSIGNMENTS = new Map<string, Assigner>([
  ['set', set],
  ['unset', (scope, [name = '']) => scope.set(name, null)],
  ['project', (scope, [name = '']) => scope.set('PROJECT_NAME', name)],
  ['list', list],
  ['string', string],
  ['math', (scope, [, name = '', expression = '']) => setOrForget(scope, name, sum(expression))],
  ['file', file],
  ['get_filename_component', getFilenameComponent],
  ['cmake_parse_arguments', parseArguments],
  [
    'cmake_path',
    (scope, args) =>
      scope.forget(
        (/^(?:SET|APPEND|RE|\w+_PATH)/.test(args[0] ?? '') && !args.includes('OUTPUT_VARIABLE')
          ? args[1]
          : args.at(-1)) ?? '',
      ),
  ],
  [
    'execute_process',
    (scope, args) => args.forEach((word, index) => args[index - 1]?.endsWith('_VARIABLE') && scope.forget(word)),
  ],
]);

export function assign(scope: Scope, command: string, args: string[]): void {
  const [name = ''] = args;
  const assignment = ASSIGNMENTS.get(command);
  if (assignment) assignment(scope, args);
  else if (NAMES_RESULT_FIRST.test(command) || (SEARCHES.test(command) && !scope.initial(name))) scope.forget(name);
}

/** An entry that is in the cache already keeps its value. */
function set(scope: Scope, [name = '', ...values]: string[]): void {
  const cache = values.indexOf('CACHE');
  if (cache < 0) return scope.set(name, values.length > 0 ? values.join(';') : null);
  if (scope.initial(name) === null) scope.set(name, values.slice(0, cache).join(';'));
}

/** Counting is all that wrappers need of `math`. */
function sum(expression: string): string | null {
  const terms = expression.replaceAll(' ', '');
  if (!/^-?\d+(?:[+-]\d+)*$/.test(terms)) return null;
  return String((terms.match(/-?\d+/g) ?? []).reduce((total, term) => total + Number(term), 0));
}

function file(scope: Scope, args: string[]): void {
  const [operation = '', first = '', second = '', third = ''] = args;
  if (operation === 'GLOB') setOrForget(scope, first, args.length === 3 ? glob(second) : null);
  else if (operation === 'GLOB_RECURSE') scope.forget(first);
  else if (operation === 'RELATIVE_PATH')
    setOrForget(scope, first, isKnown(second + third) ? relative(second, third) : null);
  else if (/^(?:READ|STRINGS|MD5|SHA|TIMESTAMP|SIZE|TO_|REAL_PATH)/.test(operation)) scope.forget(second);
}

/** Export files find their configurations with a `*` in a file name, which is all that this expands. */
function glob(pattern: string): string | null {
  const directory = dirname(pattern);
  if (!isKnown(pattern) || !pattern.startsWith('/') || /[*?[]/.test(directory)) return null;
  const wanted = basename(pattern).replaceAll('*', unknown('*'));
  const matches = namesIn(directory).filter((entry) => couldBe(wanted, entry));
  return matches.map((entry) => join(directory, entry)).join(';');
}

function getFilenameComponent(scope: Scope, [name = '', path = '', part]: string[]): void {
  if (!isKnown(path)) scope.forget(name);
  else if (part === 'NAME') scope.set(name, basename(path));
  else if (part === 'NAME_WE') scope.set(name, basename(path).replace(/\..*/, ''));
  else if (part === 'NAME_WLE') scope.set(name, basename(path).replace(/\.[^.]*$/, ''));
  else if (part === 'PATH' || part === 'DIRECTORY') scope.set(name, path.includes('/') ? dirname(path) : '');
  else if (part === 'ABSOLUTE' && path.startsWith('/')) scope.set(name, resolve(path));
  else if (part === 'REALPATH' && path.startsWith('/')) scope.set(name, realPath(resolve(path)));
  else scope.forget(name);
}

/** The keywords that a `cmake_parse_arguments` declares, by how many values each takes. */
export function keywordsOf(args: string[]): { flags: string[]; singles: string[]; lists: string[] } {
  const [flags = [], singles = [], lists = []] = args
    .slice(args[0] === 'PARSE_ARGV' ? 3 : 1)
    .slice(0, 3)
    .map(splitList);
  return { flags, singles, lists };
}

function parseArguments(scope: Scope, args: string[]): void {
  const fromArgv = args[0] === 'PARSE_ARGV';
  const prefix = args[fromArgv ? 2 : 0];
  const words = fromArgv ? splitList(scope.get('ARGV')).slice(Number(args[1])) : splitLists(args.slice(4));
  const { flags, singles, lists } = keywordsOf(args);
  const unparsed: string[] = [];
  const values = new Map([...singles, ...lists].map((keyword): [string, string[]] => [keyword, []]));

  let keyword = '';
  for (const word of words) {
    if (flags.includes(word) || values.has(word)) {
      keyword = word;
    } else {
      (values.get(keyword) ?? unparsed).push(word);
      if (singles.includes(keyword)) keyword = '';
    }
  }
  for (const flag of flags) scope.set(`${prefix}_${flag}`, words.includes(flag) ? 'TRUE' : 'FALSE');
  for (const [name, items] of values.set('UNPARSED_ARGUMENTS', unparsed))
    scope.set(`${prefix}_${name}`, items.join(';') || null);
}
