import { basename, dirname, join, normalize, relative, resolve } from 'node:path';
import { memo } from '../support/collections';
import { realPath } from '../support/paths';
import { picomatch } from '../support/libraries';

export type Matcher = (text: string) => boolean;

const NAME_TOKEN = /\\.|\[[!^]?[\w-]+\]|./gsu;

/**
 * A glob for symbol and library names, which are not paths: `*` also matches `/`, and the brackets, braces and
 * parentheses of C++ stand for themselves. Each piece between stars is taken at its first place, so nothing backtracks.
 */
export function nameGlob(glob: string): Matcher {
  if (!/[*?[\\]/.test(glob)) return (name) => name === glob;
  const sources = [''];
  for (const [token] of glob.matchAll(NAME_TOKEN)) {
    sources.push(token === '*' ? '' : sources.pop() + tokenSource(token));
  }
  const last = sources.length - 1;
  const pieces = sources.map((source, at) => new RegExp(at === last ? `${source}$` : source, at ? 'gsu' : 'ysu'));
  return (name) => {
    let position = 0;
    return pieces.every((piece) => {
      piece.lastIndex = position;
      const found = piece.test(name);
      position = piece.lastIndex;
      return found;
    });
  };
}

/** The longest text that every name holds which matches a `nameGlob`. */
export function longestLiteral(glob: string): string {
  let [longest, current] = ['', ''];
  for (const [token] of glob.matchAll(NAME_TOKEN)) {
    current = /^(?:[*?]|\[.+\])$/.test(token) ? '' : current + token.replace(/^\\(?=.)/s, '');
    if (current.length > longest.length) longest = current;
  }
  return longest;
}

function tokenSource(token: string): string {
  if (token === '?') return '.';
  const literal = token.replace(/^\\(?=.)/s, '').replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  if (!/^\[.+\]$/.test(token)) return literal;
  // `[3]` may be a set of characters, or the bound of an array.
  const set = token.replace('[!', '[^').replace(/(\w)-([\w-])/g, (range, from, to) => (from <= to ? range : from));
  return `(?:${literal}|${set})`;
}

/**
 * A glob for absolute paths, written relative to `directory`. As in `.gitignore`, one without a slash matches at any
 * depth, and a directory stands for all that is below it.
 */
export function pathGlob(glob: string, directory: string): Matcher {
  const trimmed = glob.replace(/(?<=.)\/+$/, '');
  const floats = trimmed.startsWith('**') || !(trimmed.includes('/') || /^\.\.?$/.test(trimmed));
  // The way to the start stays out of the pattern, since the name of a checkout may hold glob characters.
  const [, way = '', pattern = ''] = /^(\/|(?:\.\.?(?:\/|$))*)(.*)$/s.exec(normalize(trimmed)) ?? [];
  const start = resolve(directory, way);
  const matches = relativeGlob(pattern || '**', floats);
  const matchesFrom = (from: string, path: string): boolean => {
    const below = relative(from, path).replace(/^(\.\.(\/|$))+/, floats ? '' : '$&');
    return below !== '' && !/^\.\.(\/|$)/.test(below) && matches(below);
  };
  // One of the two may have been reached through a symlink.
  const realStart = realPath(start);
  const realDirectories = new Map<string, string>();
  return (path) => {
    if (matchesFrom(start, path)) return true;
    const real = join(
      memo(realDirectories, dirname(path), () => realPath(dirname(path))),
      basename(path),
    );
    return !floats && (real !== path || realStart !== start) && matchesFrom(realStart, real);
  };
}

function relativeGlob(pattern: string, floats: boolean): Matcher {
  const anchored = floats && !pattern.includes('/') ? `**/${pattern}` : pattern;
  const matches = picomatch()([anchored, `${anchored}/**/*`], { dot: true, nonegate: true, flags: 's' });
  return (path) => path === pattern || path.startsWith(`${pattern}/`) || matches(path);
}
