import { RAW_BYTE, RAW_BYTE_BASE } from '../support/paths';

/**
 * What a terminal, an XML parser or a CI runner would act on: control characters, line separators, the marks that
 * reorder or hide text, non-characters, and the `##[` that runners obey anywhere in a line (`##vso[` too).
 */
const MARKS = '\\x7f-\\x9f\\u061c\\u200b\\u200e\\u200f\\u2028-\\u202e\\u2060-\\u2069\\ufeff\\ufffe\\uffff';
const RUNNER_COMMAND = '#(?=#[a-zA-Z]{0,16}\\[)';
const ACTIVE_IN_TEXT = new RegExp(`[\\x00-\\x1f${MARKS}\\p{Cs}]|${RAW_BYTE.source}|${RUNNER_COMMAND}`, 'gu');
const ACTIVE_IN_JSON = new RegExp(`[${MARKS}]|${RUNNER_COMMAND}`, 'g');

const NAMED: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

function hex(code: number, digits: number): string {
  return code.toString(16).padStart(digits, '0');
}

function spelled(character: string): string {
  const code = (character.codePointAt(0) ?? 0) - (RAW_BYTE.test(character) ? RAW_BYTE_BASE : 0);
  return NAMED[character] ?? (code < 0x100 ? `\\x${hex(code, 2)}` : `\\u${hex(code, 4)}`);
}

/** One line of inert text: whatever is active in it is spelled as in a C string. */
export function plain(text: string): string {
  return text.replace(ACTIVE_IN_TEXT, spelled);
}

/** Ends each line. GitHub's runner obeys a line that starts with `::`, however far it is indented. */
export function joinLines(lines: readonly string[]): string {
  return lines.map((line) => `${line.replace(/^(\s*)::/, '$1\\x3a:')}\n`).join('');
}

/** JSON that is safe to print in a CI log, and that still parses to exactly the same value. */
export function inertJson(json: string): string {
  // These three scans together are quicker than the pattern's one.
  if (Buffer.byteLength(json) === json.length && !json.includes('##') && !json.includes('\x7f')) return json;
  return json.replace(ACTIVE_IN_JSON, (active) => `\\u${hex(active.charCodeAt(0), 4)}`);
}

/** At most `limit` UTF-16 units, with an ellipsis where some were cut. */
export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
