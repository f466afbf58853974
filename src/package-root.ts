import { dirname } from 'node:path';

/** The same from `src/` and from a bundle in `dist/`, which both lie directly below it. */
export const packageRoot: string = dirname(__dirname);
