import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import MarkdownIt from 'markdown-it';
import { SaxesParser } from 'saxes';
import { expect } from 'vitest';
import { FIXTURES } from '../support/sandbox';

// The schema is written in draft 4, of which it uses nothing that draft 7 reads otherwise but `id`.
const schema = JSON.parse(readFileSync(join(FIXTURES, 'sarif/sarif-2.1.0.schema.json'), 'utf8'));
const URI = /^(?:[\w.~:/?#@!$&'()*+,;=-]|%[\dA-F]{2})+$/;
const formats = { uri: URI, 'uri-reference': URI, 'date-time': true };
const validSarif = new Ajv({ strict: false, unicodeRegExp: false, formats }).compile({
  ...schema,
  $schema: undefined,
  id: undefined,
});

export function sarifRun(text) {
  const log = JSON.parse(text);
  validSarif(log);
  expect(validSarif.errors).toBeNull();
  return log.runs[0];
}

/** Every element of a well-formed document, in order. */
export function xmlElements(text) {
  const [elements, open] = [[], []];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    open.push({ tag: name, ...attributes, text: '' });
    elements.push(open.at(-1));
  });
  parser.on('text', (content) => open.length > 0 && (open.at(-1).text += content));
  parser.on('closetag', () => open.pop());
  parser.write(text).close();
  return elements;
}

/** The commands in a step's output, read as GitHub's runner reads them. */
export function workflowCommands(text) {
  return text.split(/\r\n?|\n/).flatMap((line) => {
    const [, level, properties, message] = /^\s*::(\S*?)(?: (.*?))?::(.*)$/.exec(line) ?? [];
    if (level === undefined) return [];
    const pairs = properties.split(',').map((pair) => pair.split(/=(.*)/, 2).map(decodeURIComponent));
    return { level, ...Object.fromEntries(pairs), message: decodeURIComponent(message) };
  });
}

export function markdownTokens(text) {
  return new MarkdownIt({ html: true, linkify: true }).parse(text, {}).flatMap((token) => token.children ?? token);
}
