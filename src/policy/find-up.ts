import { dirname } from 'node:path';

/** The nearest directory that passes `test`, from `start` up to the root. */
export function findUp(start: string, test: (directory: string) => boolean): string | null {
  for (let directory = start; ; directory = dirname(directory)) {
    if (test(directory)) return directory;
    if (directory === dirname(directory)) return null;
  }
}
