// Whole processes with a warm cache. The commands of one comparison take turns, so that a busy moment hits all alike.

import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const LINKCHECK = [process.execPath, fileURLToPath(new URL('../../bin/linkcheck.js', import.meta.url))];
export const SYSTEM = '/usr/lib/x86_64-linux-gnu';
export const LLVM = '/usr/lib/llvm-19/lib';

// The first adds some 45 ms to every start of Node.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, LD_LIBRARY_PATH: undefined };

export const range = (length) => Array.from({ length }, (_, index) => index);
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export function sh(command, cwd) {
  return execFileSync('bash', ['--norc', '-ec', command], { cwd, env, encoding: 'utf8' });
}

/** A peer that takes the paths in the file `list`, `batch` at a time. */
export const onAllCores = (list, batch, ...command) => [
  'xargs',
  '-a',
  list,
  `-P${availableParallelism()}`,
  `-n${batch}`,
  ...command,
];

/** The median milliseconds of each command, after one round that warms the cache. */
export function times(commands, runs, cwd) {
  const once = ([program, ...args]) => {
    const start = performance.now();
    const { error } = spawnSync(program, args, { cwd, env, stdio: 'ignore' });
    if (error) throw error;
    return performance.now() - start;
  };
  const rounds = range(runs + 1).map(() => commands.map(once));
  return commands.map((_, index) => median(rounds.slice(1).map((round) => round[index])));
}

export function peakMiB(command, cwd) {
  return inScratch((scratch) => {
    spawnSync('/usr/bin/time', ['-f', '%M', '-o', join(scratch, 'peak'), ...command], { cwd, env, stdio: 'ignore' });
    return Number(readFileSync(join(scratch, 'peak'), 'utf8').trim().split('\n').at(-1)) / 1024;
  });
}

/** The command that runs linkcheck with these arguments, once its report passes: a fast wrong answer is no result. */
export function verified(args, isRight, cwd) {
  const [node, launcher] = LINKCHECK;
  const { stdout } = spawnSync(node, [launcher, '--json', ...args], { cwd, env, maxBuffer: 2 ** 30 });
  if (!isRight(JSON.parse(stdout))) throw new Error(`wrong answer from linkcheck ${args.join(' ').slice(0, 200)}`);
  return [...LINKCHECK, ...args];
}

export function inScratch(work) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'linkcheck-bench-')));
  try {
    return work(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

export const ms = (time) => `${Math.round(time)} ms`;

/** Prints a figure beside its target, and fails the run if it misses. */
export function judge(label, figure, { atLeast = -Infinity, atMost = Infinity }, detail = '') {
  const isMet = figure >= atLeast && figure <= atMost;
  const target = atLeast > -Infinity ? `at least ${atLeast}` : `at most ${atMost}`;
  const shown = Number(figure.toPrecision(3));
  console.log(`  ${label}: ${shown} (${isMet ? '' : 'MISSED: '}${target})${detail && `; ${detail}`}`);
  if (!isMet) process.exitCode = 1;
}
