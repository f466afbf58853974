import { readFileSync, readdirSync, realpathSync, statSync, type Stats } from 'node:fs';

/**
 * A file name is bytes, and need not be UTF-8. Each byte that is not is carried as the private-use character
 * U+10FE00 plus its value, here and in the addon, so that paths stay well-formed strings and lose nothing.
 */
export const RAW_BYTE_BASE = 0x10fe00;
export const RAW_BYTE = /[\u{10fe80}-\u{10feff}]/u;

/** A path in the form that `node:fs` takes. */
export function systemPath(path: string): string | Buffer {
  if (!RAW_BYTE.test(path)) return path;
  const bytesOf = (character: string): Buffer =>
    RAW_BYTE.test(character) ? Buffer.of((character.codePointAt(0) ?? 0) - RAW_BYTE_BASE) : Buffer.from(character);
  return Buffer.concat([...path].map(bytesOf));
}

/** The inverse of `systemPath`. */
export function pathFromBytes(bytes: Buffer): string {
  const text = bytes.toString();
  if (!text.includes('\ufffd')) return text;
  let path = '';
  for (let offset = 0; offset < bytes.length;) {
    const candidates = [1, 2, 3, 4].map((length) => bytes.subarray(offset, offset + length));
    const character = candidates.find((candidate) => Buffer.from(candidate.toString()).equals(candidate));
    path += character?.toString() ?? String.fromCodePoint(RAW_BYTE_BASE + bytes.readUInt8(offset));
    offset += character?.length ?? 1;
  }
  return path;
}

/** For probes, where any failure means "not here". */
function orNull<T>(probe: () => T | undefined): T | null {
  try {
    return probe() ?? null;
  } catch {
    return null;
  }
}

export function statOrNull(path: string): Stats | null {
  return orNull(() => statSync(systemPath(path), { throwIfNoEntry: false }));
}

export function isFile(path: string): boolean {
  return statOrNull(path)?.isFile() ?? false;
}

export function isDirectory(path: string): boolean {
  return statOrNull(path)?.isDirectory() ?? false;
}

/** The path with its symlinks resolved, or as it is where that fails. */
export function realPath(path: string): string {
  return orNull(() => pathFromBytes(realpathSync.native(systemPath(path), 'buffer'))) ?? path;
}

/** Null for anything but a readable regular file, so that a FIFO never blocks. */
export function readBytesOrNull(path: string): Buffer | null {
  return isFile(path) ? orNull(() => readFileSync(systemPath(path))) : null;
}

export function readTextOrNull(path: string): string | null {
  return isFile(path) ? orNull(() => readFileSync(systemPath(path), 'utf8')) : null;
}

/** The sorted names in a directory; none if it cannot be read. */
export function namesIn(directory: string, ending = ''): string[] {
  const names = orNull(() => readdirSync(systemPath(directory))) ?? [];
  return names.filter((name) => name.endsWith(ending)).sort();
}

/** Like `dirname`, and much quicker, for the path of a file. */
export function directoryOf(path: string): string {
  const end = path.lastIndexOf('/');
  return end < 0 ? '.' : path.slice(0, end) || '/';
}

/** Whether `path` is `directory` or lies below it. Both must be absolute and normal. */
export function isWithin(path: string, directory: string): boolean {
  if (!path.startsWith(directory)) return false;
  return path.length === directory.length || path[directory.length] === '/' || directory.endsWith('/');
}
