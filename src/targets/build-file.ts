import { basename, dirname, resolve } from 'node:path';
import { LinkcheckError } from '../model/errors';
import { memo } from '../support/collections';
import { isWithin, pathFromBytes, readBytesOrNull, realPath, statOrNull } from '../support/paths';

const MAX_FILE_BYTES = 500 * 2 ** 20;

/** A stretch of a file's text, by the offsets of its first character and of the one after its last. */
export interface Span {
  start: number;
  end: number;
}

/** Gives the line of each of some rising offsets. */
export function lineCounter(text: string): (offset: number) => number {
  let line = 1;
  let nextBreak = text.indexOf('\n');
  return (offset) => {
    for (; nextBreak >= 0 && nextBreak < offset; nextBreak = text.indexOf('\n', nextBreak + 1)) line++;
    return line;
  };
}

export function damaged(path: string, reason: string): LinkcheckError {
  return new LinkcheckError('malformed', reason, path);
}

/** The text of a file that the build system always writes. */
export function readBuildFile(path: string): string {
  if ((statOrNull(path)?.size ?? 0) > MAX_FILE_BYTES) {
    throw new LinkcheckError('limit-exceeded', 'larger than 500 MiB', path);
  }
  const bytes = readBytesOrNull(path);
  if (!bytes) throw new LinkcheckError('unreadable', 'missing or unreadable', path);
  if (bytes.includes(0)) throw damaged(path, 'not a text file');
  return pathFromBytes(bytes);
}

/** Reads each file once, so that all that we say about it holds for one text. */
export function keepingTexts(): (path: string) => string {
  const texts = new Map<string, string>();
  return (path) => memo(texts, path, () => readBuildFile(path));
}

/** A JSON value whose accessors throw an error that names the file where it has another shape. */
export class Json {
  private constructor(
    private readonly path: string,
    private readonly value: unknown,
  ) {}

  static read(path: string): Json {
    const text = readBuildFile(path);
    try {
      return new Json(path, JSON.parse(text));
    } catch {
      throw damaged(path, 'not valid JSON');
    }
  }

  get exists(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  at(key: string | number): Json {
    return new Json(this.path, this.exists ? (this.value as Record<string, unknown>)[key] : undefined);
  }

  items(): Json[] {
    if (!Array.isArray(this.value)) throw damaged(this.path, 'a list is missing');
    return this.value.map((item) => new Json(this.path, item));
  }

  get isList(): boolean {
    return Array.isArray(this.value);
  }

  entries(): [string, Json][] {
    if (typeof this.value !== 'object' || this.value === null || this.isList)
      throw damaged(this.path, 'an object is missing');
    return Object.entries(this.value).map(([key, value]) => [key, new Json(this.path, value)]);
  }

  /** Null for anything but a string or a boolean. */
  scalar(): string | boolean | null {
    return typeof this.value === 'string' || typeof this.value === 'boolean' ? this.value : null;
  }

  text(): string {
    if (typeof this.value !== 'string') throw damaged(this.path, 'a string is missing');
    return this.value;
  }

  number(): number {
    if (typeof this.value !== 'number') throw damaged(this.path, 'a number is missing');
    return this.value;
  }
}

/** Turns the paths in build files into real ones, though the tree was configured through a symlink or since moved. */
export class TreePaths {
  private readonly realDirectories = new Map<string, string>();

  constructor(
    readonly root: string,
    private readonly recordedRoot = root,
  ) {}

  resolve(path: string, directory = this.root): string {
    const absolute = resolveIn(directory, path);
    if (!isWithin(absolute, this.recordedRoot) || isWithin(absolute, this.root)) return absolute;
    return this.root + absolute.slice(this.recordedRoot.length);
  }

  /** As `resolve`, for a file whose directory may be a symlink. */
  output(path: string, directory = this.root): string {
    const absolute = this.resolve(path, directory);
    const parent = dirname(absolute);
    return resolveIn(memo(this.realDirectories, parent, realPath), basename(absolute));
  }
}

/** `resolve` walks a path character by character, and nearly all of a build's thousands are normal already. */
function resolveIn(directory: string, path: string): string {
  const joined = path.startsWith('/') ? path : `${directory}/${path}`;
  return /^[^/]|\/\.{0,2}(?:\/|$)/.test(joined) ? resolve(directory, path) : joined;
}
