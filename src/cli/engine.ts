/** Loading node:v8 costs more than this saves on fewer files. */
const MANY_FILES = 256;

let isTuned = false;

/**
 * In a sweep, Node 20 optimises hundreds of functions that are done with by the time their code is ready, on a core
 * that the parser could use. This makes it wait for those that stay hot. Later versions of V8 lack the flag.
 */
export function tuneEngineFor(files: number): void {
  if (isTuned || files < MANY_FILES || !process.versions.v8.startsWith('11.3.')) return;
  isTuned = true;
  void import('node:v8').then((v8) => v8.setFlagsFromString('--interrupt-budget=700000'));
}
