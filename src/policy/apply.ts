import type { InputError } from '../model/errors';
import type { FailOn } from '../model/options';
import type { Command, Finding, Report } from '../model/report';
import { emptyResults, type Results } from '../model/results';
import type { Severity } from '../model/rules';
import type { Settings } from '../model/settings';
import { applyAllowances } from './allowances';
import { applyBaseline } from './baseline';
import { setFingerprints } from './fingerprint';
import { trimFixes } from './fixes';
import { compareFindings, compareProblems } from './order';

const FAILING: Record<FailOn, Severity[]> = { error: ['error'], warning: ['error', 'warning'], never: [] };

/** The other commands see too little of a project to tell that a suppression is unused, or to rewrite its baseline. */
const GATES: Command[] = ['check', 'link', 'package'];

/** Decides which findings count, and so whether the run passes. It takes over `results`, and changes it. */
export function applyPolicy(command: Command, results: Results, settings: Settings): Report {
  const isGate = GATES.includes(command);
  const rated = rate(results.findings, settings);
  const allowed = applyAllowances(rated, settings.allow);
  const baselined = applyBaseline(allowed.kept, results, isGate ? settings : readingOnly(settings));
  // A file that could not be checked may be the one that a suppression is for.
  const unused = isGate && results.errors.length === 0 ? rate([...allowed.unused, ...baselined.unused], settings) : [];

  const fixes = trimFixes(results.fixes, results.findings, baselined.kept);
  const findings = baselined.kept.concat(unused).sort(compareFindings);
  setFingerprints(findings, results.artifacts);
  const report = envelope(command, { ...results, findings, fixes }, rated.length - baselined.kept.length);
  return { ...report, ok: passes(report, settings) };
}

/** The report of a run that could not start, or that broke off. */
export function failedReport(command: Command, error: InputError): Report {
  return envelope(command, { ...emptyResults(), errors: [error] }, 0);
}

function rate(findings: Finding[], { rules }: Settings): Finding[] {
  if (Object.keys(rules).length === 0) return findings;
  return findings.flatMap((finding) => {
    const severity = rules[finding.rule] ?? finding.severity;
    return severity === 'off' ? [] : [{ ...finding, severity }];
  });
}

function readingOnly(settings: Settings): Settings {
  const { baseline } = settings;
  return { ...settings, baseline: baseline && baseline.mode !== 'write' ? { ...baseline, mode: 'read' } : null };
}

function passes({ command, errors, findings, matches, tree }: Report, { failOn, baseline }: Settings): boolean {
  if (errors.length > 0) return false;
  if (command === 'which') return matches.length > 0;
  if (failOn === 'never' || (baseline?.mode === 'write' && GATES.includes(command))) return true;
  const [worst] = findings;
  return !(worst && FAILING[failOn].includes(worst.severity)) && tree.every(({ path }) => path !== null);
}

function envelope(command: Command, results: Results, suppressed: number): Report {
  const { checked, passedOver, ...lists } = results;
  return {
    schemaVersion: 1,
    command,
    ok: false,
    summary: { checked, passedOver, suppressed },
    ...lists,
    errors: lists.errors.sort(compareProblems),
    warnings: lists.warnings.sort(compareProblems),
  };
}
