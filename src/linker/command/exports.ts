/**
 * Version scripts and dynamic lists: which of the output's symbols are exported.
 *
 * Each is a series of `NAME { global: pattern; …; local: pattern; …; } PARENT;`, in which every part but the braces may
 * be left out. Patterns inside `extern "C++" { … }` match demangled names, and a quoted one is no glob.
 */
import { LinkcheckError, toInputError } from '../../model/errors';
import type { Exports, Pattern } from '../../native/link';
import { absolutePath } from '../../support/absolute-path';
import { Tokens, readText, unquoted } from '../script-tokens';
import type { LinkCommand } from './command';

export interface VersionScript {
  global: Pattern[];
  local: Pattern[];
}

export function parseVersionScript(text: string): VersionScript {
  const script: VersionScript = { global: [], local: [] };
  const tokens = new Tokens(text.replace(/\b(global|local)\s*:(?!:)/g, '$1: '));
  let list = script.global;
  let demangled = false;
  for (let depth = 0; !tokens.done || depth > 0;) {
    const token = tokens.next();
    if (token === '{' && ++depth === 1) list = script.global;
    if (token === '}') [depth, demangled] = [depth - 1, false];
    if (depth < 1 || /^[{};]$/.test(token)) continue;
    if (token === 'global:' || token === 'local:') list = token === 'local:' ? script.local : script.global;
    else if (token === 'extern' && tokens.peek()?.startsWith('"')) demangled = tokens.next() === '"C++"';
    else list.push(patternOf(token, demangled));
  }
  return script;
}

function patternOf(token: string, demangled: boolean): Pattern {
  const glob = /^[^"]*[*?[]/.test(token);
  return { text: glob ? token.replace(/\*+/g, '*').replaceAll('[^', '[!') : unquoted(token), glob, demangled };
}

function readVersionScript(path: string): VersionScript {
  try {
    const text = readText(path);
    if (text === null) throw new LinkcheckError('not-found', 'no such version script or dynamic list');
    return parseVersionScript(text);
  } catch (thrown) {
    const { code, message } = toInputError(thrown);
    throw new LinkcheckError(code, message, path);
  }
}

/** `inline` is the text of any `VERSION` commands in linker scripts. */
export function exportsOf(command: LinkCommand, inline: string[], cwd: string): Exports {
  const read = (path: string): VersionScript => readVersionScript(absolutePath(cwd, path));
  const scripts = [...command.versionScripts.map(read), ...inline.map(parseVersionScript)];
  // In a shared library a dynamic list names the few symbols that can still be replaced.
  const canBeReplaced = command.kind === 'shared' && !command.options.has('dynamic-list');
  return {
    all: command.kind === 'shared' || command.kind === 'relocatable' || command.exportsAll,
    listed: [
      ...command.exportedGlobs.map((glob) => patternOf(glob, false)),
      ...command.dynamicLists.flatMap((path) => read(path).global),
    ],
    replaceableFunctions: canBeReplaced && command.symbolic === 'none',
    replaceableData: canBeReplaced && command.symbolic !== 'all',
    global: scripts.flatMap((script) => script.global),
    local: scripts.flatMap((script) => script.local),
  };
}
