import type { Format } from '../model/options';
import type { Report } from '../model/report';
import type { RenderOptions } from './display';
import { inertJson } from './escape';
import { renderText } from './text';

export type { RenderOptions };

const RENDERERS: Partial<Record<Format, (report: Report, options: RenderOptions) => string>> = {
  text: renderText,
  json: inertJson,
};

/** The whole report in one format. It reads no file and no environment variable. */
export function render(format: Format, report: Report, options: RenderOptions): string {
  const renderer = RENDERERS[format];
  if (renderer === undefined) throw new Error(`the ${format} format is not written yet`);
  return renderer(report, options);
}
