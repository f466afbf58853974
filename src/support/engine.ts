// V8's defaults suit a server. Within a check, Node 20 optimises hundreds of functions and patterns that will not run
// again, on the cores that the parser needs. It grows its young heap in five steps, and collects both heaps before they
// are full. Later releases gain nothing from other settings.

const NODE_20 = '11.3.';
const FLAGS = [
  { byDefault: '--interrupt-budget=67584', tuned: '--interrupt-budget=1000000' },
  { byDefault: '--semi-space-growth-factor=2', tuned: '--semi-space-growth-factor=8' },
  { byDefault: '--incremental-marking-hard-trigger=0', tuned: '--incremental-marking-hard-trigger=100' },
  { byDefault: '--minor-gc-task', tuned: '--no-minor-gc-task' },
  { byDefault: '--regexp-tier-up-ticks=1', tuned: '--regexp-tier-up-ticks=100' },
];
/** A run that has fewer files, and is younger, is over before the flags make a difference. */
const MIN_FILES = 128;
const MIN_AGE_MS = 100;
const startedAt = Date.now();

/** Node 20 still hands out what lies behind `node:v8`. That module brings in streams, and takes 7 ms to load. */
interface Node20 {
  binding(name: 'v8'): Engine;
}

interface Engine {
  setFlagsFromString(flags: string): void;
}

/** Set while the flags are not the defaults. */
let tuned: Engine | null = null;
/** The permission model refuses `binding`. */
let mayTune = process.versions.v8.startsWith(NODE_20) && !('permission' in process);

/** For the command line alone: the flags hold for the whole process. */
export function tuneEngineFor(files: number): void {
  if (!mayTune || (files < MIN_FILES && Date.now() - startedAt < MIN_AGE_MS)) return;
  mayTune = false;
  // Node would warn the user about `binding`.
  process.noDeprecation ||= true;
  tuned = (process as unknown as Node20).binding('v8');
  setFlags('tuned');
}

/** Under other flags V8 refuses all bytecode that was made beforehand. */
export function withDefaultEngine<T>(work: () => T): T {
  const engine = tuned;
  setFlags('byDefault');
  tuned = null;
  try {
    return work();
  } finally {
    tuned = engine;
    setFlags('tuned');
  }
}

/** For good, since a worker that is refused Node's own bytecode takes twice as long to start. */
export function restoreEngine(): void {
  setFlags('byDefault');
  [tuned, mayTune] = [null, false];
}

function setFlags(kind: 'byDefault' | 'tuned'): void {
  tuned?.setFlagsFromString(FLAGS.map((flag) => flag[kind]).join(' '));
}
