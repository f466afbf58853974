import { artifactsOf, brokenBy, holdersOf } from '../model/fault';
import type { Finding, Fix, Report } from '../model/report';
import { RULES, type Rule, type Severity } from '../model/rules';
import { concatenated, groupBy, memo, unique, uniqueBy } from '../support/collections';

/** Findings with one root cause. */
export type Group = [Finding, ...Finding[]];

/** One entry of a report for people: the root causes that lie in the same files, and what mends them. */
export interface Problem {
  rule: Rule;
  severity: Severity;
  /** The files that hold the fault. */
  holders: string[];
  /** The checked files that it breaks. */
  artifacts: string[];
  /** The largest first. */
  causes: [Group, ...Group[]];
  /** The undefined symbols that follow from a missing library or version. */
  consequences: Finding[];
  fixes: Fix[];
}

const SEVERITIES: Severity[] = ['error', 'warning', 'note'];
const RULE_ORDER = Object.keys(RULES);

/**
 * Worst first, and within a severity the first of each rule before the second of any, so that no format cuts a whole
 * kind of fault to make room for another. Every fault is in exactly one problem.
 */
export function problemsOf(findings: readonly Finding[], fixes: readonly Fix[]): Problem[] {
  const { roots, consequencesOf } = splitOffConsequences(withoutRepeats(findings, fixes));
  const sameFiles = groupBy(rootCauses(roots), (group) =>
    keyOf(group[0].severity, group[0].rule, ...holdersOfAll(group).sort()),
  );
  const problems = [...sameFiles.values()].map((causes) => toProblem(causes as [Group, ...Group[]], consequencesOf));
  problems.sort(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      RULE_ORDER.indexOf(a.rule) - RULE_ORDER.indexOf(b.rule) ||
      b.artifacts.length - a.artifacts.length,
  );
  const leaders = new Set(uniqueBy(problems, ({ severity, rule }) => keyOf(severity, rule)));
  problems.sort(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      Number(leaders.has(b)) - Number(leaders.has(a)),
  );
  attachFixes(problems, fixes);
  return problems;
}

/** Notes are left out unless asked for, but for an unused suppression, which is the reader's own to remove. */
export function shownFindings(report: Report, verbose: boolean): Finding[] {
  return report.findings.filter(
    ({ severity, rule }) => verbose || severity !== 'note' || rule === 'unused-suppression',
  );
}

export function findingsOf({ causes, consequences }: Problem): Finding[] {
  return concatenated([...causes, consequences]);
}

function holdersOfAll(findings: readonly Finding[]): string[] {
  return unique(concatenated(findings.map(holdersOf)));
}

export function keyOf(...parts: (string | null | undefined)[]): string {
  return parts.join('\0');
}

/** An archive's undeclared dependency that has broken a link is told once, as that error. */
function withoutRepeats(findings: readonly Finding[], fixes: readonly Fix[]): readonly Finding[] {
  if (!findings.some(({ rule }) => rule === 'undeclared-dependency')) return findings;
  const fixesOf = groupBy(fixes, ({ artifact }) => artifact);
  const keysOf = (finding: Finding): string[] => {
    const files = unique([finding.artifact, ...holdersOf(finding)]);
    const name = finding.symbol?.name ?? '';
    const mending = files.flatMap((file) => fixesOf.get(file) ?? []).filter(({ symbols }) => symbols.includes(name));
    return [...holdersOf(finding), ...mending.flatMap(({ edit }) => edit?.text ?? [])].map((place) =>
      keyOf(place, name),
    );
  };
  const told = new Set(
    findings.filter(({ rule, severity }) => rule === 'undefined-symbol' && severity === 'error').flatMap(keysOf),
  );
  if (told.size === 0) return findings;
  return findings.filter((it) => it.rule !== 'undeclared-dependency' || !keysOf(it).some((key) => told.has(key)));
}

function splitOffConsequences(findings: readonly Finding[]): {
  roots: Finding[];
  consequencesOf: Map<Finding, Finding[]>;
} {
  const missing = new Map<string, Finding>();
  for (const finding of findings) {
    const { rule, library, subject } = finding;
    if (rule !== 'missing-library' && rule !== 'missing-version') continue;
    const lost = rule === 'missing-library' ? ['library', library] : ['version', subject];
    for (const artifact of artifactsOf(finding)) memo(missing, keyOf(artifact, ...lost), () => finding);
  }
  const rootOf = ({ rule, artifact, cause, library, symbol }: Finding): Finding | undefined => {
    if (rule !== 'undefined-symbol' || missing.size === 0) return undefined;
    const lost = cause === 'library-not-found' ? ['library', library] : ['version', symbol?.version];
    return missing.get(keyOf(artifact, ...lost));
  };
  const roots: Finding[] = [];
  const consequencesOf = new Map<Finding, Finding[]>();
  for (const finding of findings) {
    const root = rootOf(finding);
    // An error must not hide under a library that the config has made a warning.
    if (root?.severity === finding.severity) memo(consequencesOf, root, (): Finding[] => []).push(finding);
    else roots.push(finding);
  }
  return { roots, consequencesOf };
}

function rootCauses(findings: readonly Finding[]): Group[] {
  const sameAdvice = groupBy(findings, ({ severity, rule, cause, advice, library }) =>
    keyOf(severity, rule, cause, advice, rule === 'missing-library' || rule === 'external-library' ? library : null),
  );
  return ([...sameAdvice.values()] as Group[]).flatMap((group) =>
    group[0].cause === 'unknown' ? splitUnrelated(group) : [group],
  );
}

/** That nothing explains two symbols does not relate them: files stay together only if they lack a symbol in common. */
function splitUnrelated(findings: Group): Group[] {
  const parents = new Map<string, string>();
  const rootOf = (start: string): string => {
    let node = start;
    for (let parent = parents.get(node); parent !== undefined; parent = parents.get(node)) {
      const grandparent = parents.get(parent) ?? parent;
      parents.set(node, grandparent);
      node = grandparent;
    }
    return node;
  };
  const nodeOf = ({ symbol, message }: Finding): string => keyOf('symbol', symbol?.name ?? message);
  for (const finding of findings) {
    for (const holder of holdersOf(finding)) {
      const [symbol, file] = [rootOf(nodeOf(finding)), rootOf(holder)];
      if (symbol !== file) parents.set(symbol, file);
    }
  }
  return [...groupBy(findings, (finding) => rootOf(nodeOf(finding))).values()] as Group[];
}

function toProblem(causes: [Group, ...Group[]], consequencesOf: Map<Finding, Finding[]>): Problem {
  const [[{ rule, severity }]] = causes;
  const findings = concatenated(causes);
  return {
    rule,
    severity,
    holders: holdersOfAll(findings),
    artifacts: [...brokenBy(findings)].sort(),
    causes: causes.sort((a, b) => b.length - a.length),
    consequences: concatenated(findings.map((finding) => consequencesOf.get(finding) ?? [])),
    fixes: [],
  };
}

/** A fix goes with the problems whose symbols it mends in its file; failing that, with the nearest thing to them. */
function attachFixes(problems: readonly Problem[], fixes: readonly Fix[]): void {
  if (fixes.length === 0) return;
  const entries = concatenated(problems.map((problem) => findingsOf(problem).map((finding) => ({ problem, finding }))));
  const byFile = new Map<string, typeof entries>();
  for (const entry of entries) {
    const { finding } = entry;
    new Set(holdersOf(finding)).add(finding.artifact).forEach((file) => memo(byFile, file, () => []).push(entry));
  }
  const byName = new Map<typeof entries, Map<string | undefined, typeof entries>>();
  for (const fix of fixes) {
    const near = byFile.get(fix.artifact) ?? entries;
    const named = memo(byName, near, () => groupBy(near, ({ finding }) => finding.symbol?.name));
    const mended =
      fix.symbols.length === 0 ? near.slice(0, 1) : concatenated(fix.symbols.map((name) => named.get(name) ?? []));
    for (const problem of unique(mended.map((it) => it.problem))) problem.fixes.push(fix);
  }
}
