import { basename, dirname } from 'node:path';
import type { Finding, Report, SearchStep } from '../model/report';
import { RULES, type Rule } from '../model/rules';
import { concatenated, groupBy, unique } from '../support/collections';
import { count } from '../support/words';
import { indent, paragraphs, type Display } from './display';
import { clip, plain } from './escape';
import { fixLines } from './fix-lines';
import { keyOf, type Group, type Problem } from './problems';
import { bySymbol, devicesOf, symbolLines } from './symbol-lines';

export interface Heading {
  /** The files at fault. */
  where: string;
  /** What is wrong with them, in a few words. */
  what: string;
}

/** A problem in words. The text report prints it, and the CI formats wrap it. */
export interface Description extends Heading {
  /** Why, and whom it affects. */
  body: string[];
  fix: string[];
}

/** How much of each list is shown, so that the fix stays on the first screen. */
const LIMITS = {
  inHeading: 8,
  causes: 3,
  symbols: 4,
  symbolsAmongCauses: 2,
  messages: 4,
  searchRules: 6,
  directories: 4,
};

/** The rules whose findings differ only in the symbol, so that a list of names says it all. */
const SYMBOL_LISTS: Partial<Record<Rule, (amount: number) => string>> = {
  'undefined-symbol': (amount) => count(amount, 'undefined symbol'),
  'undeclared-dependency': (amount) => `${count(amount, 'symbol')} that no declared dependency defines`,
  'undefined-device-symbol': (amount) => count(amount, 'undefined device symbol'),
  'links-but-cannot-load': (amount) => `links, but will not load: ${count(amount, 'undefined symbol')}`,
  'version-too-new': (amount) => `${count(amount, 'symbol')} newer than allowed`,
  'indirect-dependency': (amount) => `${count(amount, 'symbol')} from an indirect dependency`,
  'host-provided': (amount) => `${count(amount, 'symbol')} left to the host, unverified`,
};

export function headingWriter(report: Report, display: Display): (problem: Problem) => Heading {
  const targets = new Map<string, string>();
  for (const { artifact, target } of report.fixes) if (target !== null) targets.set(artifact, target);
  for (const { path, target } of report.artifacts) if (target !== null) targets.set(path, target);
  return (problem) => ({ where: whereOf(problem.holders, targets, display), what: whatOf(problem, display) });
}

export function describer(
  report: Report,
  display: Display,
  headingOf = headingWriter(report, display),
): (problem: Problem) => Description {
  return (problem) => ({
    ...headingOf(problem),
    body: paragraphs([
      ...causeBlocks(problem, display),
      consequenceLines(problem, display),
      spreadLines(problem, report.command !== 'explain', display),
    ]),
    fix: fixLines(problem, display),
  });
}

/** The body and the fix in at most `limit` characters. The body gives way first. */
export function fittedText({ body, fix }: Description, limit: number): string {
  const fixText = clip(fix.join('\n'), limit / 2);
  return [clip(body.join('\n'), limit - fixText.length - 2), fixText].filter(Boolean).join('\n\n');
}

function whereOf(holders: readonly string[], targets: Map<string, string>, display: Display): string {
  const [first = '', second] = holders;
  if (holders.length > 2) return `${display.path(first)} and ${holders.length - 1} other files`;
  const named = (path: string, name: string): string =>
    targets.has(path) ? `${name} (target ${plain(targets.get(path) ?? '')})` : name;
  const start = named(first, display.path(first));
  return second === undefined ? start : `${start} and ${named(second, display.beside(first, second))}`;
}

function whatOf({ rule, causes }: Problem, display: Display): string {
  const findings = concatenated(causes);
  const devices = devicesOf(findings);
  const onDevices = devices.length === 0 ? '' : ` on ${display.list(devices, plain, LIMITS.inHeading)}`;
  const libraries = unique(findings.map(({ library }) => library)).filter((it) => it !== null);
  if (rule === 'missing-library' && libraries.length > 0)
    return `${display.list(libraries, (library) => display.path(library), LIMITS.inHeading)} ${libraries.length > 1 ? 'are' : 'is'} missing`;
  if (rule === 'external-library')
    return `${display.list(libraries, (library) => display.path(library), LIMITS.inHeading)} would have to come from outside`;
  const subjects = rule === 'missing-version' ? unique(findings.flatMap(({ subject }) => subject ?? [])) : [];
  const words = `${rule.replaceAll('-', ' ')} ${display.list(subjects, plain)}`.trimEnd();
  return (SYMBOL_LISTS[rule]?.(bySymbol(findings).length) ?? words) + onDevices;
}

function causeBlocks(problem: Problem, display: Display): string[][] {
  const { causes, rule } = problem;
  const shown = display.verbose ? causes : causes.slice(0, LIMITS.causes);
  const context = { holders: problem.holders, devices: devicesOf(concatenated(causes)) };
  const trails = shown.map(([first]) => searchLines(first, display));
  const blocks = shown.map((group, index) => {
    // The libraries that one file misses were nearly always looked for in the same places.
    const trail = String(trails[index]) === String(trails[index + 1]) ? [] : (trails[index] ?? []);
    if (!(rule in SYMBOL_LISTS)) return [...messageLines(group, display), ...trail];
    const limit = causes.length > 1 ? LIMITS.symbolsAmongCauses : LIMITS.symbols;
    const symbols = display.some(bySymbol(group), limit, (same) => symbolLines(same, context, display));
    return [...sentences(adviceOf(group[0]), display), ...packageLines(group[0]), ...indent(symbols)];
  });
  const rest = causes.slice(shown.length);
  if (rest.length === 0) return blocks;
  const cut = `… and ${count(rest.length, 'more cause')}, with ${count(rest.flat().length, 'finding')}`;
  return [...blocks, [display.paint('dim', cut)]];
}

function adviceOf({ advice, rule }: Finding): string {
  return advice ?? RULES[rule].remedy;
}

function packageLines({ providers: [best] }: Finding): string[] {
  return best?.package ? [`That library comes with the Debian package ${plain(best.package)}.`] : [];
}

/** One to a line: that reads well at any width, and never splits a name that someone will search for. */
function sentences(text: string, display: Display): string[] {
  return display.prose(text).split(/(?<=[^\s.]\.) (?=[A-Z])/);
}

/** A message may start with a name, whose case has to stay. */
function asSentence(message: string): string {
  const text = message.replace(/^(?:the|its|nothing) /, (word) => word.charAt(0).toUpperCase() + word.slice(1));
  return /[.?]$/.test(text) ? text : `${text}.`;
}

function messageLines(findings: Group, display: Display): string[] {
  // The heading has said as much.
  const telling = findings.filter(({ message, library }) => message !== `${library} is not found`);
  const messages = unique(telling.map(({ message }) => asSentence(message)));
  return [
    ...display.some(messages, LIMITS.messages, (message) => sentences(message, display)),
    ...sentences(adviceOf(findings[0]), display),
  ];
}

/** Where a library was looked for: a line for each search rule and outcome. */
function searchLines({ searched, library }: Finding, display: Display): string[] {
  if (searched.length === 0) return [];
  const placeOf = ({ path }: SearchStep): string => (basename(path) === library ? dirname(path) : path);
  const lineOf = (steps: [SearchStep, ...SearchStep[]]): string => {
    const places = display.list(unique(steps.map(placeOf)), (place) => display.path(place), LIMITS.directories);
    const outcome = display.paint('dim', `(${display.prose(steps[0].outcome)})`);
    return [`${display.prose(steps[0].rule)}:`, places, outcome].filter(Boolean).join(' ');
  };
  const byRule = [...groupBy(searched, ({ rule, outcome }) => keyOf(rule, outcome)).values()];
  return ['Looked in:', ...indent(display.some(byRule as [SearchStep, ...SearchStep[]][], LIMITS.searchRules, lineOf))];
}

function consequenceLines({ consequences }: Problem, display: Display): string[] {
  const symbols = bySymbol(consequences).flatMap(([{ symbol }]) => symbol ?? []);
  if (symbols.length === 0) return [];
  return [
    `${count(symbols.length, 'undefined symbol probably follows', 'undefined symbols probably follow')} from this:`,
    ...indent(display.some(symbols, LIMITS.symbolsAmongCauses, (symbol) => display.symbol(symbol))),
  ];
}

/** The files that the heading only counts, and those that are broken through them. */
function spreadLines({ holders, artifacts, severity }: Problem, withDependents: boolean, display: Display): string[] {
  const atFault = new Set(holders);
  const dependents = withDependents ? artifacts.filter((artifact) => !atFault.has(artifact)) : [];
  const named = (label: string, files: readonly string[]): string[] => {
    const [first = ''] = files;
    if (files.length < 2) return files.map((file) => `${label} ${display.path(file)}`);
    const lead = `${label} ${files.length} files:`;
    if (display.verbose) return [lead, ...indent(files.map((file) => display.path(file)))];
    return [
      `${lead} ${display.list(files, (file) => (file === first ? display.path(file) : display.beside(first, file)))}`,
    ];
  };
  return [
    ...(holders.length > 2 ? named('In', holders) : []),
    ...named(severity === 'error' ? 'Breaks' : 'Affects', dependents),
  ];
}
