import type { Report } from '../model/report';
import { inertJson } from './escape';

/** One line for each artifact, finding and fix: that greps and diffs well, and costs half as much as full indenting. */
export function renderJson(report: Report): string {
  // One join, since each further copy of a report of megabytes shows in the time of a sweep.
  const pieces: string[] = [];
  for (const [key, value] of Object.entries(report) as [string, unknown][]) {
    pieces.push(`${pieces.length === 0 ? '{' : ','}\n  "${key}": `);
    if (Array.isArray(value) && value.length > 0) {
      value.forEach((item, index) => pieces.push(index === 0 ? '[\n    ' : ',\n    ', JSON.stringify(item)));
      pieces.push('\n  ]');
    } else pieces.push(JSON.stringify(value));
  }
  pieces.push('\n}\n');
  return inertJson(pieces.join(''));
}
