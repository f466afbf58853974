import type { Report } from '../model/report';
import { inertJson } from './escape';

/** A piece of so many lines is short-lived, where a whole report of megabytes would keep the collector busy. */
const LINES_PER_PIECE = 64;

/** One line for each artifact, finding and fix: that greps and diffs well, and costs half as much as full indenting. */
export function* jsonPieces(report: Report): Iterable<string> {
  let piece = '{';
  let separator = '';
  for (const [key, value] of Object.entries(report) as [string, unknown][]) {
    piece += `${separator}\n  "${key}": `;
    separator = ',';
    if (!Array.isArray(value) || value.length === 0) {
      piece += JSON.stringify(value);
      continue;
    }
    for (let start = 0; start < value.length; start += LINES_PER_PIECE) {
      if (start > 0) yield inertJson(piece);
      const lines = value.slice(start, start + LINES_PER_PIECE).map((item) => JSON.stringify(item));
      lines[0] = `${start === 0 ? `${piece}[` : ','}\n    ${lines[0]}`;
      piece = lines.join(',\n    ');
    }
    piece += '\n  ]';
  }
  yield inertJson(`${piece}\n}\n`);
}

export function renderJson(report: Report): string {
  return [...jsonPieces(report)].join('');
}
