/**
 * Reads JSON as people and their editors save it: in UTF-8 or UTF-16 with a byte-order mark, with CRLF, comments and
 * trailing commas. Whatever is wrong is a usage error that gives the line.
 */
import { readFileSync, statSync } from 'node:fs';
import { LinkcheckError, toInputError } from '../model/errors';
import { systemPath } from '../support/paths';
import { decoderFor } from '../support/text';
import { jsonc } from '../support/libraries';
import { describeProblem, problemsOf, type Violation, type Schema } from './validate';

const MAX_BYTES = 256 * 2 ** 20;
const MAX_DEPTH = 32;
const MAX_PROBLEMS = 10;
const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

/** The content of a file that is valid by `schema`. A file with no value in it reads as `{}`. */
export function readJsonFile(file: string, schema: Schema): unknown {
  const bytes = readBytes(file);
  const text = decoderFor(bytes).decode(bytes);
  const fail = (message: string): never => {
    throw new LinkcheckError('usage', message, file);
  };
  checkSyntax(text, fail);
  const parsed: unknown = jsonc().parse(text, [], LENIENT);
  const value = parsed === undefined ? {} : parsed;
  const problems = problemsOf(value, schema);
  return problems.length > 0 ? fail(describeProblems(problems, text)) : value;
}

function readBytes(file: string): Buffer {
  try {
    const stats = statSync(systemPath(file));
    if (!stats.isFile()) throw new LinkcheckError('usage', 'not a regular file');
    if (stats.size > MAX_BYTES) throw new LinkcheckError('limit-exceeded', `larger than ${MAX_BYTES / 2 ** 20} MiB`);
    return readFileSync(systemPath(file));
  } catch (thrown) {
    const { code, message } = toInputError(thrown);
    throw new LinkcheckError(code === 'limit-exceeded' ? code : 'usage', message, file);
  }
}

/** Also refuses a repeated key, of which JSON would keep only the last, in silence. */
function checkSyntax(text: string, fail: (message: string) => never): void {
  const failAt = (line: number, message: string): never => fail(`line ${line + 1}: ${message}`);
  const openKeys: Set<string>[] = [];
  const open = (_offset: number, _length: number, line: number): void => {
    if (openKeys.push(new Set()) > MAX_DEPTH) failAt(line, `nested more than ${MAX_DEPTH} deep`);
  };
  const close = (): void => void openKeys.pop();
  jsonc().visit(
    text,
    {
      onObjectBegin: open,
      onArrayBegin: open,
      onObjectEnd: close,
      onArrayEnd: close,
      onObjectProperty: (key, _offset, _length, line) => {
        if (key === '__proto__') failAt(line, `${key}: unknown key`);
        if (openKeys.at(-1)?.has(key)) failAt(line, `the key ${JSON.stringify(key)} is given twice`);
        openKeys.at(-1)?.add(key);
      },
      onError: (code, offset, length, line) =>
        failAt(line, syntaxMessage(jsonc().printParseErrorCode(code), text.slice(offset, offset + length))),
    },
    LENIENT,
  );
}

function syntaxMessage(code: string, token: string): string {
  if (/^(<{7}|={7}|>{7})/.test(token)) return 'an unresolved merge conflict';
  if (/^['\u2018-\u201f]/.test(token)) return 'keys and strings take straight double quotes';
  if (token.includes('\0')) return 'a NUL character: save the file as UTF-8, or as UTF-16 with a byte-order mark';
  if (token.startsWith('#')) return 'a comment starts with //, not with #';
  if (/^[\s\u200b]/.test(token)) return `an invisible character, U+${codePointOf(token)}, where a plain space belongs`;
  const words = code.replace(/\B[A-Z]/g, ' $&').toLowerCase();
  return `not valid JSON: ${words} at ${token ? JSON.stringify(token.slice(0, 40)) : 'the end of the file'}`;
}

function codePointOf(text: string): string {
  return text.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
}

function describeProblems(problems: Violation[], text: string): string {
  const tree = jsonc().parseTree(text, [], LENIENT);
  const described = problems.slice(0, MAX_PROBLEMS).map((problem) => {
    const offset = (tree && jsonc().findNodeAtLocation(tree, problem.location)?.offset) ?? 0;
    return `line ${text.slice(0, offset).split(/\r\n?|\n/).length}: ${describeProblem(problem)}`;
  });
  if (problems.length > MAX_PROBLEMS) described.push(`and ${problems.length - MAX_PROBLEMS} more`);
  return described.join('; ');
}
