/** Loading node:v8 costs more than this saves on fewer files. */
const MANY_FILES = 256;

/** Node 20's defaults suit a server. A sweep is over before they would pay. */
const FLAGS = [
  // Optimise only what stays hot: most functions are done with by the time their code would be ready.
  '--interrupt-budget=700000',
  // Keep the young generation small, since touching new pages costs more than collecting the old ones again.
  '--semi-space-growth-factor=1',
  // Start no full collection before the heap has reached its limit.
  '--incremental-marking-soft-trigger=100',
];

let isTuned = false;

/** Other versions of V8 lack some of the flags, and are left as they are. */
export function tuneEngineFor(files: number): void {
  if (isTuned || files < MANY_FILES || !process.versions.v8.startsWith('11.3.')) return;
  isTuned = true;
  void import('node:v8').then((v8) => v8.setFlagsFromString(FLAGS.join(' ')));
}
