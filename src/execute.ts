/** Each command from its arguments to its outcome, for the typed API and for the command line. */
import { isStream, logChunks, operand, operands, progressListener, strings, type LogStream } from './arguments';
import { checkPaths } from './commands/check';
import { withRun } from './commands/run';
import { withOrigins } from './diagnose/origins';
import { LinkcheckError, toInputError } from './model/errors';
import type { Outcome } from './model/fault';
import type { Options } from './model/options';
import type { Command } from './model/report';
import type { Results } from './model/results';
import { applyPolicy, failedReport, resolveSettings } from './policy';
import type { Run } from './run';
import { absolutePath } from './support/absolute-path';
import { inBackground } from './support/promises';
import type { Targets } from './targets/types';

const FIXING: Command[] = ['check', 'explain', 'link'];

export function check(paths: readonly string[], options: Options = {}): Promise<Outcome> {
  return execute('check', options, (run) => checkPaths(absolutePaths(paths, 'path', run), run));
}

export function which(symbols: readonly string[], options: Options = {}): Promise<Outcome> {
  return execute('which', options, async (run) => {
    const { findDefinitions } = await import('./commands/which');
    const { withSearchedBundles } = await import('./commands/bundles');
    const patterns = operands(symbols, 'symbol');
    return withSearchedBundles(run, (inner) => findDefinitions(patterns, inner));
  });
}

export function tree(file: string, options: Options = {}): Promise<Outcome> {
  return execute('tree', options, async (run) => {
    const { loadTree } = await import('./commands/tree');
    const { inItsBundle } = await import('./commands/bundles');
    return inItsBundle(run, absolutePath(run.settings.cwd, operand(file, 'file')), loadTree);
  });
}

export function explain(log: string | LogStream, options: Options = {}): Promise<Outcome> {
  return execute('explain', options, async (run) => {
    const { explainLog } = await import('./commands/explain');
    return explainLog(isStream(log) ? logChunks(log) : absolutePath(run.settings.cwd, operand(log, 'log')), run);
  });
}

export function link(command: readonly string[], options: Options = {}): Promise<Outcome> {
  return execute('link', options, async (run) => {
    const { predictLink } = await import('./commands/link');
    return predictLink(strings(command, 'link command'), run);
  });
}

export function checkPackage(prefixes: readonly string[], options: Options = {}): Promise<Outcome> {
  return execute('package', options, async (run) => {
    const { checkPackages } = await import('./commands/package');
    return checkPackages(absolutePaths(prefixes, 'prefix', run), run);
  });
}

async function execute(command: Command, options: Options, work: (run: Run) => Promise<Results>): Promise<Outcome> {
  // A caller in plain JavaScript may pass anything, which `resolveSettings` then names. Node loads the class on first use.
  const signal = options?.signal && options.signal instanceof AbortSignal ? options.signal : undefined;
  try {
    signal?.throwIfAborted();
    const settings = resolveSettings(options);
    if (settings.fix && !FIXING.includes(command))
      throw new LinkcheckError('usage', 'fix is only for check, explain and link');
    const onProgress = settings.onProgress && progressListener(settings.onProgress);
    return await withRun({ ...settings, onProgress }, async (run, warnings) => {
      const results = await work(run);
      signal?.throwIfAborted();
      const reported = applyPolicy(command, { ...results, warnings: [...results.warnings, ...warnings] }, settings);
      return completed(reported, run);
    });
  } catch (thrown) {
    signal?.throwIfAborted();
    return failedReport(command, toInputError(thrown));
  }
}

/** Adds what is worked out only for the reported faults. The addon seeks source lines while this thread places fixes. */
async function completed(reported: Outcome, run: Run): Promise<Outcome> {
  const findings = inBackground(withOrigins(run, reported.findings));
  const drawn = await withGraph(reported, run.targets);
  // Files are written only once nothing else can fail.
  if (run.settings.fix) await findings;
  const mayChange = drawn.fixes.some(({ edit }) => edit !== null || run.settings.fix);
  const placed = mayChange ? (await import('./fix')).withChanges(drawn, run.settings) : drawn;
  return { ...placed, findings: await findings };
}

async function withGraph(outcome: Outcome, targets: Targets): Promise<Outcome> {
  if (outcome.graph || outcome.findings.every(({ severity }) => severity === 'note')) return outcome;
  const { graphOfFaults } = await import('./commands/fault-graph');
  return { ...outcome, graph: graphOfFaults(outcome, targets) };
}

function absolutePaths(values: unknown, what: string, { settings }: Run): string[] {
  return operands(values, what).map((path) => absolutePath(settings.cwd, path));
}
