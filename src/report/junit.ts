import type { Finding, Fix, Report } from '../model/report';
import { groupBy, memo, unique } from '../support/collections';
import { cutNotice, fitting } from './cuts';
import { describer, fittedText } from './describe';
import { Display, type RenderOptions } from './display';
import { clip, joinLines } from './escape';
import { inputErrorLines, warningLine } from './listings';
import { findingsOf, problemsOf, shownFindings } from './problems';
import { fixFinder } from './remarks';
import { summaryOf } from './summary';

/** GitLab reads a JUnit file of under 30 MB. */
const BUDGET = 29_000_000;
const LONGEST_PROBLEM = 8000;
const LONGEST_TEXT = 100_000;

/** The worst first, so that a cut takes the tests that pass. */
const OUTCOMES = ['error', 'failure', 'pass'] as const;

interface TestCase {
  name: string;
  file?: string;
  outcome: (typeof OUTCOMES)[number];
  type: string;
  text: string;
}

/** One test for each file, so that a test keeps its name and its history from run to run. */
export function renderJunit(report: Report, options: RenderOptions): string {
  const display = new Display({ ...options, color: false });
  const cases = [...errorCases(report, display), ...fileCases(report, display)];
  const failsSilently = !report.ok && cases.every(({ outcome }) => outcome === 'pass');
  if (cases.length === 0 || failsSilently)
    cases.push({
      name: report.command,
      outcome: report.ok ? 'pass' : 'failure',
      type: report.command,
      text: summaryOf(report),
    });
  cases.sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));

  const suite = `linkcheck.${report.command}`;
  const elements = fitting(cases, BUDGET, (testCase) => caseElement(testCase, suite));
  const total = (wanted: TestCase['outcome']): number =>
    cases.slice(0, elements.length).filter(({ outcome }) => outcome === wanted).length;
  const counts = `tests="${elements.length}" failures="${total('failure')}" errors="${total('error')}"`;
  const output = [
    summaryOf(report),
    ...(elements.length < cases.length ? [cutNotice(cases.length - elements.length, 'test')] : []),
    ...report.warnings.map((warning) => warningLine(warning, display)),
  ];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="linkcheck" ${counts}>`,
    `  <testsuite name="${suite}" ${counts}>`,
    ...elements,
    `    <system-out>${xmlText(output.join('\n'))}</system-out>`,
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}

/** Their names differ from the files' own, since GitLab drops a repeated name. */
function errorCases({ errors }: Report, display: Display): TestCase[] {
  return [...groupBy(errors, ({ path }) => path)].map(([path, same]) => ({
    name: `${path === null ? 'the run' : display.path(path)} (not checked)`,
    outcome: 'error',
    type: unique(same.map(({ code }) => code)).join(' '),
    text: same.flatMap((error) => inputErrorLines(error, display)).join('\n'),
  }));
}

function fileCases(report: Report, display: Display): TestCase[] {
  const describe = describer(report, display);
  const byFile = new Map<string, { findings: Finding[]; fixes: Fix[] }>();
  const fileAt = (path: string): { findings: Finding[]; fixes: Fix[] } =>
    memo(byFile, path, () => ({ findings: [], fixes: [] }));
  const unchecked = new Set(report.errors.map(({ path }) => path));
  for (const { path } of report.artifacts) if (!unchecked.has(path)) fileAt(path);
  for (const problem of problemsOf(shownFindings(report, display.verbose), report.fixes)) {
    const fixOf = fixFinder(problem);
    for (const finding of findingsOf(problem)) {
      const { findings, fixes } = fileAt(finding.artifact);
      findings.push(finding);
      const fix = fixOf(finding);
      if (fix !== undefined) fixes.push(fix);
    }
  }
  // A run that fails with no error at all was told to fail on warnings.
  const warningsFail = !report.ok && report.errors.length === 0 && !report.findings.some(isError);
  return [...byFile].map(([path, { findings, fixes }]) => {
    const problems = problemsOf(findings, unique(fixes));
    const fails = findings.some((finding) => isError(finding) || (warningsFail && finding.severity === 'warning'));
    const texts = problems.map((problem) => {
      const description = describe(problem);
      return `${problem.severity}: ${description.where}: ${description.what}\n${fittedText(description, LONGEST_PROBLEM)}`;
    });
    return {
      name: display.path(path),
      file: display.path(path),
      outcome: fails ? 'failure' : 'pass',
      type: problems[0]?.rule ?? '',
      text: texts.join('\n\n'),
    };
  });
}

function isError({ severity }: Finding): boolean {
  return severity === 'error';
}

function caseElement({ name, file, outcome, type, text }: TestCase, suite: string): string {
  const start = `    <testcase classname="${suite}" name="${xml(name)}"${file === undefined ? '' : ` file="${xml(file)}"`}`;
  if (text === '') return `${start}/>`;
  const [heading = ''] = text.split('\n', 1);
  const child =
    outcome === 'pass'
      ? `<system-out>${xmlText(text)}</system-out>`
      : `<${outcome} type="${type}" message="${xml(clip(heading, LONGEST_PROBLEM))}">${xmlText(text)}</${outcome}>`;
  return `${start}>\n      ${child}\n    </testcase>`;
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Only for text that `Display` has made inert: XML 1.0 has no way to hold a control character. */
function xml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
}

function xmlText(text: string): string {
  return xml(joinLines(clip(text, LONGEST_TEXT).split('\n')).trimEnd());
}
