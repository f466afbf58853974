import { join } from 'node:path';
import { damaged, readBuildFile } from '../build-file';

/** The entries of `CMakeCache.txt`, which are lines of `NAME:TYPE=VALUE`. */
export function readCache(root: string): Map<string, string> {
  const file = join(root, 'CMakeCache.txt');
  const entries = readBuildFile(file).matchAll(/^(?!#|\/\/)([^:=\n]+):\w+=(.*)$/gm);
  const cache = new Map([...entries].map(([, name = '', value = '']) => [name, value]));
  if (!cache.has('CMAKE_GENERATOR') || !cache.has('CMAKE_HOME_DIRECTORY')) throw damaged(file, 'incomplete');
  return cache;
}
