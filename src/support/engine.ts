// V8's defaults suit a server. Within a check, Node 20 optimises hundreds of functions that will not run again, on the
// cores that the parser needs. It grows its young heap in five steps, and collects the old one long before that is full.
// Later releases gain nothing from other settings.

const NODE_20 = '11.3.';
const FOR_SHORT_RUNS =
  '--interrupt-budget=1000000 --semi-space-growth-factor=16 --incremental-marking-hard-trigger=100';
const DEFAULTS = '--interrupt-budget=67584 --semi-space-growth-factor=2 --incremental-marking-hard-trigger=0';
/** A run that has fewer files, and is younger, is over before loading `node:v8` has paid off. */
const MIN_FILES = 128;
const MIN_AGE_MS = 100;
const startedAt = Date.now();

let state: 'untouched' | 'tuned' | 'restored' = 'untouched';

/** For the command line alone: the flags hold for the whole process. */
export function tuneEngineFor(files: number): void {
  if (state !== 'untouched' || !process.versions.v8.startsWith(NODE_20)) return;
  if (files < MIN_FILES && Date.now() - startedAt < MIN_AGE_MS) return;
  setFlags(FOR_SHORT_RUNS);
  state = 'tuned';
}

/** Under other flags V8 refuses Node's own bytecode, and a worker takes twice as long to start. */
export function restoreEngine(): void {
  if (state === 'tuned') setFlags(DEFAULTS);
  state = 'restored';
}

function setFlags(flags: string): void {
  process.getBuiltinModule('node:v8').setFlagsFromString(flags);
}
