/**
 * Asks a compiler driver for its link line. With `-###` it prints the commands that it would run, and runs none.
 *
 * The driver is not shown the objects and libraries: each run of them becomes one marker, which comes back in place.
 * So the command stays short however many there are, and a driver that unpacks GPU code does not swap in temporary files.
 */
import { execFile } from 'node:child_process';
import { basename, delimiter, join } from 'node:path';
import { LinkcheckError } from '../../model/errors';
import type { Linker } from '../../model/report';
import type { Run } from '../../run';
import { absolutePath } from '../../support/absolute-path';
import { isFile, realPath } from '../../support/paths';
import type { Invocation } from './invocation';
import { words } from './options';
import { splitWords } from './response-files';

const DRIVER =
  /^(?:[\w.]+-)*(?:cc|c\+\+|gcc|g\+\+|gfortran|(?:amd)?clang(?:\+\+)?|(?:amd)?flang(?:-new)?|hipcc|icp?x|mpi(?:cc|cxx|c\+\+))(?:-[\d.]+)?$/;
const SOURCE = /\.(?:[cCmsSi]|cc|cp|cpp|cxx|c\+\+|ii|mm|cu|hip|ll|[fF](?:or|90|95|03|08)?)$/;
const BINARY = /\.(?:o|obj|lo|a|rlib|so(?:\.[\w.-]+)?)$/;
/** The driver's options whose value is the next word. So is that of any option that begins with `-X`. */
const TAKES_VALUE = words(`-o -x -l -L -B -T -u -z -e -h -I -D -U -MF -MT -MQ -MJ -include -isystem -target -mllvm
  --sysroot -specs -rpath --output`);
const MARKER = '--linkcheck-inputs=';
const END = '--linkcheck-end';
const TIME_LIMIT_MS = 60_000;
/** Of the variables that a command sets, only these reach the driver: others could make it load or start anything. */
const SEARCH_VARIABLES = ['LIBRARY_PATH', 'ROCM_PATH', 'HIP_PATH'];

export function isDriver(program: string): boolean {
  return DRIVER.test(basename(program));
}

export async function askDriver(
  run: Run,
  driver: string,
  given: string[],
  variables: Record<string, string>,
): Promise<Invocation> {
  const { shown, runs, chosen } = conceal(given);
  const printed = await print(run, driver, ['-###', ...shown, '-Xlinker', END], variables);
  const commands = printed.split('\n').filter((line) => line.startsWith(' ') && line.includes(END));
  const [program, ...link] = splitWords(commands.at(-1) ?? '');
  if (program === undefined || !link.includes(END))
    throw new LinkcheckError('usage', `${driver} would not run a linker for this command`);

  const isWrapped = basename(program).startsWith('clang-linker-wrapper');
  const all = isWrapped ? withoutWrapperOptions(link) : link.filter((word) => !word.startsWith('-fuse-ld='));
  const restored = all.flatMap((word) =>
    word.startsWith(MARKER) ? (runs[Number(word.slice(MARKER.length))] ?? []) : word,
  );
  const named = link.find((word) => word.startsWith('--linker-path='))?.slice('--linker-path='.length);
  const end = restored.indexOf(END);
  return {
    linker: linkerNamed(run, chosen ?? named ?? (basename(program) === 'collect2' ? gccLinker(run, given) : program)),
    words: restored.slice(0, end),
    trailing: restored.slice(end + 1),
    linksDeviceCode: isWrapped || asksForDeviceLink(driver, given),
  };
}

/** The choice of linker is held back too, since clang refuses one that is not installed. */
function conceal(given: string[]): { shown: string[]; runs: string[][]; chosen: string | null } {
  const shown: string[] = [];
  const runs: string[][] = [];
  const choices: Record<string, string> = {};
  let isValue = false;
  for (const word of given) {
    const isOperand = !isValue && !word.startsWith('-');
    const [, option, choice] = isValue ? [] : (/^(-fuse-ld|--ld-path)=(.*)/.exec(word) ?? []);
    if (isOperand && SOURCE.test(word))
      throw new LinkcheckError('usage', `${word} is a source file: compile it first, and name its object`);
    if (option !== undefined) choices[option] = choice ?? '';
    else if (!isOperand || !BINARY.test(word)) shown.push(word);
    else if (shown.at(-1)?.startsWith(MARKER)) runs.at(-1)?.push(word);
    else shown.push('-Xlinker', `${MARKER}${runs.push([word]) - 1}`);
    isValue = !isValue && (TAKES_VALUE.has(word) || word.startsWith('-X'));
  }
  if (isValue) throw new LinkcheckError('usage', `the link command ends before the value of ${given.at(-1)}`);
  return { shown, runs, chosen: choices['--ld-path'] ?? choices['-fuse-ld'] ?? null };
}

function print(run: Run, driver: string, words: string[], variables: Record<string, string>): Promise<string> {
  const { cwd, signal } = run.settings;
  const set = Object.entries(variables).filter(([name]) => SEARCH_VARIABLES.includes(name));
  const env = { ...process.env, ...Object.fromEntries(set), LC_ALL: 'C' };
  if (words.some((word) => word.includes('\0'))) throw new LinkcheckError('usage', 'the command holds a NUL character');
  return new Promise((resolve, reject) => {
    const options = { cwd, env, signal, timeout: TIME_LIMIT_MS, maxBuffer: 2 ** 28 };
    const child = execFile(driver, words, options, (error, stdout, stderr) => {
      const complaint = stderr.split('\n').find((line) => /^\S+: (?:fatal )?error: /.test(line));
      if (error?.code === 'ENOENT') reject(new LinkcheckError('not-found', `the compiler ${driver} is not installed`));
      else if (complaint !== undefined)
        reject(new LinkcheckError('usage', `the compiler refuses the command: ${complaint}`));
      else if (error) reject(new LinkcheckError('unreadable', `${driver} -### failed: ${error.signal ?? error.code}`));
      else resolve(`${stdout}\n${stderr}`);
    });
    child.stdin?.end();
  });
}

/** `clang-linker-wrapper` has options of its own, and passes the rest to the linker. */
function withoutWrapperOptions(link: string[]): string[] {
  const own =
    /^--(?:$|(?:host-triple|linker-path|cuda-path|opt-level|bitcode-library|builtin-bitcode|ptxas-arg|offload-opt|device-[\w-]+|pass-remarks[\w-]*|wrapper-[\w-]+|should-extract|save-temps|compress[\w-]*)(?:=|$))/;
  return link.filter((word) => !own.test(word));
}

function asksForDeviceLink(driver: string, given: string[]): boolean {
  const isHip = given.includes('--hip-link') || basename(driver).startsWith('hipcc');
  return isHip && given.lastIndexOf('-fgpu-rdc') > given.lastIndexOf('-fno-gpu-rdc');
}

/** gcc runs the first `ld` in its `-B` directories or on the PATH. */
function gccLinker({ settings }: Run, given: string[]): string {
  const prefixes = given.flatMap((word, index) =>
    word.startsWith('-B') ? word.slice(2) || (given[index + 1] ?? []) : [],
  );
  return prefixes.map((prefix) => join(absolutePath(settings.cwd, prefix), 'ld')).find(isFile) ?? 'ld';
}

/** By its name; a plain `ld` is whatever it is a link to. */
export function linkerNamed({ settings }: Run, program: string): Linker {
  const byName = (path: string): Linker | undefined =>
    /(?:^|[.-])(bfd|gold|lld|mold)(?:-[\d.]+)?$/.exec(basename(path))?.[1] as Linker | undefined;
  const directories = program.includes('/') ? [settings.cwd] : (process.env.PATH ?? '').split(delimiter);
  const path = directories.map((directory) => absolutePath(directory, program)).find(isFile);
  return byName(program) ?? byName(realPath(path ?? program)) ?? 'bfd';
}
