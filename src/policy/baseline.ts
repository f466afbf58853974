import { basename } from 'node:path';
import { toInputError } from '../model/errors';
import type { Finding } from '../model/report';
import { newFinding, type Results } from '../model/results';
import type { BaselineSettings, Settings } from '../model/settings';
import { groupBy, memo, unique } from '../support/collections';
import type { Suppression } from './allowances';
import { entryKey, readBaseline, writeBaseline, type BaselineEntry } from './baseline-file';
import { identityOf } from './identity';
import { PortableNames } from './portable-names';

/** Reads, prunes or writes the baseline. What goes wrong is added to `results`, and then nothing is suppressed. */
export function applyBaseline(findings: Finding[], results: Results, settings: Settings): Suppression {
  const { baseline } = settings;
  if (baseline === null) return { kept: findings, unused: [] };
  let { mode } = baseline;
  if (mode !== 'read' && results.errors.length > 0) {
    results.warnings.push({ path: baseline.file, message: 'not written, since some input could not be checked' });
    if (mode === 'write') return { kept: findings, unused: [] };
    mode = 'read';
  }
  try {
    const names = new PortableNames(baseline.file, settings);
    return mode === 'write'
      ? record(findings, baseline.file, names)
      : compare(findings, results, { ...baseline, mode }, names);
  } catch (thrown) {
    results.errors.push(toInputError(thrown, baseline.file));
    return { kept: findings, unused: [] };
  }
}

/** Notes fail no run, and thousands of them would bury the debt that a reviewer has to see. */
function record(findings: Finding[], file: string, names: PortableNames): Suppression {
  const debt = findings.filter(({ severity }) => severity !== 'note');
  writeBaseline(
    file,
    debt.map((finding) => entryOf(finding, names)),
  );
  return { kept: findings.filter(({ severity }) => severity === 'note'), unused: [] };
}

function compare(
  findings: Finding[],
  results: Results,
  { file, mode }: BaselineSettings,
  names: PortableNames,
): Suppression {
  const entries = readBaseline(file);
  const checked = new Set(
    unique([...results.artifacts.map(({ path }) => path), ...findings.map(({ artifact }) => artifact)]).map((path) =>
      names.of(path),
    ),
  );
  const currentName = followMoves(entries, checked, names);
  const keyOf = (entry: BaselineEntry): string => entryKey({ ...entry, artifact: currentName(entry.artifact) });
  const accepted = new Set(entries.map(keyOf));
  const found = new Set<string>();
  const kept = findings.filter((finding) => {
    const key = entryKey(entryOf(finding, names));
    found.add(key);
    return !accepted.has(key);
  });

  // A run over some of the files says nothing about the others, unless they are gone.
  const isMended = (entry: BaselineEntry): boolean =>
    !found.has(keyOf(entry)) && (checked.has(currentName(entry.artifact)) || !names.exists(entry.artifact));
  if (mode === 'read') return { kept, unused: entries.filter(isMended).map((entry) => unusedFinding(entry, file)) };
  const remaining = entries.filter((entry) => !isMended(entry));
  if (remaining.length < entries.length) writeBaseline(file, remaining);
  return { kept, unused: [] };
}

/** A recorded file that is gone has moved if exactly one checked file has its name and no entries of its own. */
function followMoves(entries: BaselineEntry[], checked: Set<string>, names: PortableNames): (name: string) => string {
  const recorded = new Set(entries.map(({ artifact }) => artifact));
  const newcomers = groupBy(
    [...checked].filter((name) => !recorded.has(name)),
    (name) => basename(name),
  );
  const moves = new Map<string, string>();
  return (name) =>
    memo(moves, name, () => {
      const [only, ...others] = newcomers.get(basename(name)) ?? [];
      return only !== undefined && others.length === 0 && !checked.has(name) && !names.exists(name) ? only : name;
    });
}

function entryOf(finding: Finding, names: PortableNames): BaselineEntry {
  const { artifact, rule, symbol } = finding;
  const demangled = symbol?.demangled === symbol?.name ? undefined : symbol?.demangled;
  return { artifact: names.of(artifact), rule, ...identityOf(finding, (path) => names.of(path)), demangled };
}

function unusedFinding(entry: BaselineEntry, file: string): Finding {
  const symbol = (entry.demangled ?? entry.symbol)?.concat(entry.version ? `@${entry.version}` : '');
  const about = [entry.rule, symbol, entry.library, entry.subject, entry.device].filter(Boolean);
  const subject = `${about.join(' ')} in ${entry.artifact}`;
  return newFinding('unused-suppression', file, `the baseline entry for ${subject} matched nothing`, {
    subject,
    advice: 'Run with --prune-baseline to drop the entries that are mended, so that their faults cannot return.',
  });
}
