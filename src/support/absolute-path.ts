import { dirname, isAbsolute, resolve } from 'node:path';
import { realPath } from './paths';

/** Like `path.resolve`, except that `..` after a symlink leads where the kernel takes it. */
export function absolutePath(directory: string, given: string): string {
  if (!given.includes('..')) return resolve(directory, given);
  let path = isAbsolute(given) ? '/' : resolve(directory);
  for (const part of given.split('/')) {
    if (part === '..') {
      const parent = dirname(realPath(path));
      path = realPath(dirname(path)) === parent ? dirname(path) : parent;
    } else path = resolve(path, part);
  }
  return path;
}

/** Like `process.cwd`, except that bytes which are not UTF-8 survive. */
export function workingDirectory(): string {
  const cwd = process.cwd();
  return cwd.includes('\ufffd') ? realPath('.') : cwd;
}
