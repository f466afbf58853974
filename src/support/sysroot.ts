import { lstatSync, readlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { memo } from './collections';
import { isDirectory, isWithin, pathFromBytes, realPath, systemPath } from './paths';

/** Linux's own bound. */
export const MAX_LINKS = 40;

/** The file system as a program would see it: this machine's, or that of a `chroot` into a sysroot. */
export class Root {
  private readonly realPaths = new Map<string, string>();

  constructor(readonly sysroot: string | null) {}

  /** This machine's path for an absolute path that a file inside holds. */
  locate(path: string): string {
    return this.sysroot === null || this.sysroot === '/' ? path : this.sysroot + path;
  }

  /** The path to open. Inside a sysroot, an absolute link restarts at its top, and `..` stops there. */
  follow(path: string): string {
    return this.holds(path) ? followInside(this.sysroot ?? '/', path) : path;
  }

  realPath(path: string): string {
    return memo(this.realPaths, path, () => (this.holds(path) ? this.follow(path) : realPath(path)));
  }

  isDirectory(path: string): boolean {
    return isDirectory(this.follow(path));
  }

  /** The path without `.` and `..`. Its links are kept, unless a `..` goes through one. */
  tidy(path: string): string {
    const lexical = resolve(path);
    if (!path.includes('/..')) return lexical;
    const real = this.realPath(path);
    return real === this.realPath(lexical) ? lexical : real;
  }

  private holds(path: string): boolean {
    return this.sysroot !== null && isWithin(path, this.sysroot);
  }
}

function linkTarget(path: string): string | null {
  try {
    return lstatSync(systemPath(path)).isSymbolicLink()
      ? pathFromBytes(readlinkSync(systemPath(path), 'buffer'))
      : null;
  } catch {
    return null;
  }
}

function followInside(top: string, path: string): string {
  const pending = path.slice(top.length).split('/').reverse();
  let current = top;
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === '..') {
      current = current === top ? top : dirname(current);
      continue;
    }
    const next = join(current, name);
    const target = next === top ? null : linkTarget(next);
    if (target === null) {
      current = next;
      continue;
    }
    // A loop leads nowhere, and nothing lies below a device.
    if (++links > MAX_LINKS) return '/dev/null/loop';
    if (target.startsWith('/')) current = top;
    pending.push(...target.split('/').reverse());
  }
  return current;
}
