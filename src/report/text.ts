import type { Report } from '../model/report';
import type { Severity } from '../model/rules';
import { groupBy } from '../support/collections';
import { describer, headingWriter, type Description, type Heading } from './describe';
import { Display, indent, paragraphs, type RenderOptions, type Style } from './display';
import { joinLines } from './escape';
import { patchLines } from './fix-lines';
import { inputErrorLines, listingLines, warningLine } from './listings';
import { passedOverLines } from './passed-over';
import { problemsOf, shownFindings, type Problem } from './problems';
import { summaryOf } from './summary';

const STYLES: Record<Severity, Style> = { error: 'red', warning: 'yellow', note: 'cyan' };

/** How many problems of each severity are told in full. A line each is left for some more, and then a count. */
const IN_FULL: Record<Severity, number> = { error: 12, warning: 3, note: 3 };
const HEADINGS = 12;
const INPUT_ERRORS = 20;

export function renderText(report: Report, options: RenderOptions): string {
  const display = new Display(options);
  const problems = problemsOf(shownFindings(report, display.verbose), report.fixes);
  const headingOf = headingWriter(report, display);
  const describe = describer(report, display, headingOf);
  const blocks = [...groupBy(problems, ({ severity }) => severity)].flatMap(([severity, same]) =>
    problemBlocks(severity, same, describe, headingOf, display),
  );
  return joinLines(
    paragraphs([
      listingLines(report, display),
      ...blocks,
      troubleLines(report, display),
      [...lastLines(report, display), ...patchLines(report, display)],
    ]),
  );
}

function label(severity: Severity, display: Display): string {
  return `${display.paint('bold', display.paint(STYLES[severity], severity))}  `;
}

function problemBlocks(
  severity: Severity,
  problems: readonly Problem[],
  describe: (problem: Problem) => Description,
  headingOf: (problem: Problem) => Heading,
  display: Display,
): string[][] {
  const heading = ({ where, what }: Heading): string =>
    label(severity, display) + display.paint('bold', `${where}: ${what}`);
  const inFull = display.verbose ? problems.length : IN_FULL[severity];
  const told = problems.slice(0, inFull).map(describe);
  const rest = display.some(problems.slice(inFull), HEADINGS, (problem) => heading(headingOf(problem)));
  return [
    ...told.map((description) => [
      heading(description),
      '',
      ...indent(paragraphs([description.body, description.fix])),
    ]),
    rest.length === 0 ? [] : [...rest, display.paint('dim', '--verbose explains these too')],
  ];
}

/** What went wrong with the run itself. */
function troubleLines({ errors, warnings }: Report, display: Display): string[] {
  const warningLines = display.some(
    warnings,
    INPUT_ERRORS,
    (warning) => label('warning', display) + warningLine(warning, display),
  );
  const errorLines = display.some(errors, INPUT_ERRORS, (error) => {
    const [first, ...rest] = inputErrorLines(error, display);
    return [label('error', display) + first, ...rest];
  });
  return [...warningLines, ...errorLines];
}

function lastLines(report: Report, display: Display): string[] {
  if (report.errors.some(({ code }) => code === 'usage') && report.summary.checked === 0) return [];
  const passedOver = passedOverLines(report.passedOver).map((line) => display.paint('dim', line));
  return [...passedOver, display.paint('bold', summaryOf(report))];
}
