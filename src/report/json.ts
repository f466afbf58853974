import type { Report } from '../model/report';
import { inertJson } from './escape';

/** One line for each artifact, finding and fix: that greps and diffs well, and costs half as much as full indenting. */
export function renderJson(report: Report): string {
  const fields = Object.entries(report).map(([key, value]: [string, unknown]) => {
    if (!Array.isArray(value) || value.length === 0) return `  "${key}": ${JSON.stringify(value)}`;
    return `  "${key}": [\n    ${value.map((item) => JSON.stringify(item)).join(',\n    ')}\n  ]`;
  });
  return inertJson(`{\n${fields.join(',\n')}\n}`);
}
