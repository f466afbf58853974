import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = dirname(dirname(fileURLToPath(import.meta.url)));

const OLDEST_NODE = '20.17';
const OLDEST_RUST = '1.88';

// A shell that was open while rustup was installed does not have cargo on its PATH yet.
const cargoBin = join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'bin');
const env = { ...process.env, PATH: [process.env.PATH, cargoBin].join(delimiter) };

export function say(sentence) {
  process.stderr.write(`linkcheck: ${sentence}\n`);
}

/** Exits 2, as linkcheck does whenever it could not check. */
export function stop(sentence) {
  say(sentence);
  process.exit(2);
}

/** Runs a program in the checkout. Its output goes to standard error, which leaves standard output to the report. */
export function runOrStop(program, args, stdio = ['ignore', 2, 2]) {
  const { status, error } = spawnSync(program, args, { cwd: root, env, stdio });
  if (status !== 0) stop(`${[program, ...args].join(' ')} failed${error ? `: ${error.message}` : '.'}`);
}

function versionOf(program) {
  const { status, stdout } = spawnSync(program, ['--version'], { cwd: root, env, encoding: 'utf8' });
  return status === 0 ? (/\d+(\.\d+)+/.exec(stdout)?.[0] ?? '0') : null;
}

function isOlder(version, oldest) {
  return version.localeCompare(oldest, 'en', { numeric: true }) < 0;
}

export function requirePlatform() {
  const node = process.versions.node;
  if (isOlder(node, OLDEST_NODE)) stop(`Node ${OLDEST_NODE} or later is needed, and this is Node ${node}.`);
  if (process.platform !== 'linux') stop(`Linux is needed, and this is ${process.platform}.`);
}

export function requireRust() {
  const cargo = versionOf('cargo');
  if (cargo === null) stop('Rust is needed to build the addon: install it from https://rustup.rs and try again.');
  if (isOlder(cargo, OLDEST_RUST))
    stop(`Rust ${OLDEST_RUST} or later is needed, and this is ${cargo}: run "rustup update" and try again.`);
}

export function requireCompiler(program, purpose) {
  if (versionOf(program) === null)
    stop(`${program} is needed to ${purpose}: install it (on Debian, "apt install g++") and try again.`);
}
