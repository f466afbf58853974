import { toInputError, type InputError } from '../model/errors';
import type { Format } from '../model/options';
import type { Report } from '../model/report';
import { repositoryRoot } from '../policy/find-up';
import { render, renderInPieces } from '../report';
import { plain } from '../report/escape';
import { summaryOf } from '../report/summary';
import { writeWhole } from '../support/write-file';
import type { Destination } from './destinations';
import { hasColor, print, STDERR, STDOUT } from './streams';

export interface Outlet {
  destinations: Destination[];
  cwd: string;
  verbose: boolean;
}

/** Writes each report, and returns the report with what went wrong in writing. */
export async function publish(given: Report, { destinations, cwd, verbose }: Outlet): Promise<Report> {
  let report = given;
  // Files go first, so that what is printed can own up to one that could not be written.
  for (const { format, to } of destinations) {
    if (typeof to !== 'string') continue;
    try {
      writeWhole(to, render(format, given, { cwd: baseOf(format, cwd), verbose }));
    } catch (thrown) {
      report = { ...report, ok: false, errors: [...report.errors, toInputError(thrown, to)] };
    }
  }

  const isMistake = report.summary.checked === 0 && report.errors.some(({ code }) => code === 'usage');
  const printed = destinations.flatMap(({ format, to }) =>
    typeof to === 'string' || (isMistake && format === 'text') ? [] : [{ format, to }],
  );
  for (const { format, to } of printed) {
    const options = { cwd: baseOf(format, cwd), verbose, color: format === 'text' && (await hasColor(to)) };
    for (const piece of renderInPieces(format, report, options)) print(to, piece);
  }

  // Whoever reads the log should never find an exit status with no word on why.
  if (!printed.some(({ format }) => format === 'text'))
    for (const error of report.errors.filter(({ code }) => code === 'usage')) complain(error);
  if (!report.ok && !isMistake && !printed.some(({ to }) => to === STDOUT))
    print(STDERR, `linkcheck: ${summaryOf(report)}\n`);
  return report;
}

/** A person reads paths from where they are. A CI platform looks them up from the root of the repository. */
function baseOf(format: Format, cwd: string): string {
  return format === 'text' || format === 'json' ? cwd : (repositoryRoot(cwd) ?? cwd);
}

export function complain({ path, message }: InputError): void {
  print(STDERR, `linkcheck: ${plain(path === null ? message : `${path}: ${message}`)}\n`);
}
