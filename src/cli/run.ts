import { fstatSync } from 'node:fs';
import { version } from '../../package.json';
import * as execute from '../execute';
import { LinkcheckError, toInputError } from '../model/errors';
import type { Outcome } from '../model/fault';
import type { Options, Progress } from '../model/options';
import { exitStatus, type Command } from '../model/report';
import { failedReport } from '../policy';
import { layersOf, type Layer } from '../policy/config';
import { absolutePath, workingDirectory } from '../support/absolute-path';
import { tuneEngineFor } from '../support/engine';
import { checkDestinations, destinationsOf, type Destination } from './destinations';
import { parse, type CommandLine } from './parse';
import { ProgressLine } from './progress';
import { publish, type Outlet } from './publish';
import { isTerminal, print, STDERR, STDOUT } from './streams';

const CALLS: Record<Command, (operands: string[], options: Options) => Promise<Outcome>> = {
  check: execute.check,
  which: execute.which,
  tree: ([file = ''], options) => execute.tree(file, options),
  explain: ([log = ''], options) => execute.explain(log === '-' ? standardInput() : log, options),
  link: execute.link,
  package: execute.checkPackage,
};

/** Node makes an empty stream of a directory. By its path, it is refused as any other is. */
function standardInput(): string | NodeJS.ReadStream {
  return fstatSync(0).isDirectory() ? '/dev/stdin' : process.stdin;
}

/** Runs one command line, and returns its exit status. */
export async function run(args: string[]): Promise<number> {
  const invocation = parse(args);
  if (invocation.request === 'version') {
    print(STDOUT, `linkcheck ${version}\n`);
    return 0;
  }
  if (invocation.request === 'help' || args.length === 0) {
    const { helpText } = await import('./help');
    print(args.length === 0 ? STDERR : STDOUT, helpText(invocation.command));
    return args.length === 0 ? 2 : 0;
  }
  const command = invocation.command ?? 'check';
  const { outlet, failures } = prepare(invocation);
  const report =
    failures.length > 0 ? failedReport(command, toInputError(failures[0])) : await call(command, invocation);
  return exitStatus(await publish(report, outlet));
}

/** Goes on after a failure, since that is still reported in the formats asked for, wherever it is safe. */
function prepare({ mistake, options, operands }: CommandLine): { outlet: Outlet; failures: unknown[] } {
  const failures: unknown[] =
    mistake === null ? [] : [new LinkcheckError('usage', `${mistake} (see linkcheck --help)`)];
  const cwd = workingDirectory();
  let layers: Layer[] = [{ options, directory: cwd, file: null }];
  try {
    layers = layersOf(options);
  } catch (thrown) {
    failures.push(thrown);
  }
  let destinations: Destination[] = destinationsOf(layers);
  try {
    const brokenConfigs = failures.flatMap((failure) => toInputError(failure).path ?? []);
    const inputs = [
      ...operands.map((operand) => absolutePath(cwd, operand.replace(/^@/, ''))),
      ...layers.flatMap(filesOf),
      ...brokenConfigs,
    ];
    checkDestinations(destinations, inputs);
  } catch (thrown) {
    failures.push(thrown);
    destinations = [{ format: destinationsOf(layers)[0].format, to: STDOUT }];
  }
  const verbose = layers.some((layer) => layer.options.verbose);
  return { outlet: { destinations, cwd, verbose }, failures };
}

function filesOf({ options: { baseline, writeBaseline, host }, directory, file }: Layer): string[] {
  return [file, baseline, writeBaseline, host].flatMap((given) => (given ? absolutePath(directory, given) : []));
}

async function call(command: Command, { operands, options }: CommandLine): Promise<Outcome> {
  const progress = new ProgressLine(await isTerminal(STDERR));
  const onProgress = (state: Progress): void => {
    tuneEngineFor(state.total);
    progress.update(state);
  };
  try {
    return await CALLS[command](operands, { ...options, onProgress });
  } finally {
    progress.clear();
  }
}
