import { basename } from 'node:path';
import { realPath } from '../support/paths';

export const OBJECT_NAME = /\.(?:o|obj)$/;
export const HEADER_NAME = /\.(?:h|hh|hpp|hxx|h\+\+|H|cuh|inc|inl|ipp|tcc|def)$/;
export const LIBRARY_NAME = /\.(?:a|lo|so(?:\.[\w.-]+)?)$/;
const SHELL_PIECE = /(\s+)|\\([^])|'([^']*)'?|"([^"\\]*(?:\\[^][^"\\]*)*)"?|[^\s'"\\]+/g;

/** Splits a command as a POSIX shell does, without expanding anything. */
export function shellWords(command: string): string[] {
  const words: string[] = [];
  let continues = false;
  for (const [piece, space, escaped, single, double] of command.matchAll(SHELL_PIECE)) {
    const text = escaped ?? single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? piece;
    if (!space) words.push((continues ? (words.pop() ?? '') : '') + text);
    continues = !space;
  }
  return words;
}

/** A link's arguments, with the paths of its libraries and `-L` directories made absolute. */
export function withAbsolutePaths(words: string[], toPath: (word: string) => string): string[] {
  return words.map((word) => {
    if (/^-L./.test(word)) return `-L${toPath(word.slice(2))}`;
    return !word.startsWith('-') && LIBRARY_NAME.test(word) ? toPath(word) : word;
  });
}

/** The `-l` flags and library paths among a link's arguments. */
export function librariesIn(words: string[]): string[] {
  return words
    .flatMap((word) => (word.startsWith('-Wl,') ? word.split(',').filter((part) => part.startsWith('-l')) : word))
    .filter((word) => (word.startsWith('-') ? word.startsWith('-l') : LIBRARY_NAME.test(word)));
}

/** `z` for `libz.so.1.2` and for `libz.a`. */
export function libraryStem(path: string): string {
  return basename(path).replace(LIBRARY_NAME, '').replace(/^lib/, '');
}

/** Whether `-l` and its stem may stand for the file. That holds for no program, and for no plugin such as `cairo.so`. */
export function hasLibraryName(path: string): boolean {
  return basename(path).startsWith('lib') && LIBRARY_NAME.test(path);
}

/** Whether an entry of `librariesIn` stands for the library at `path`. */
export function namesLibrary(entry: string, path: string): boolean {
  if (entry.startsWith('-l:')) return entry.slice(3) === basename(path);
  if (entry.startsWith('-l')) return entry.slice(2) === libraryStem(path) && hasLibraryName(path);
  return entry === path || (libraryStem(entry) === libraryStem(path) && realPath(entry) === realPath(path));
}
