/**
 * Checks a value against one of the published schemas, so that linkcheck and an editor accept the same files.
 * It knows only the keywords that those use: a general validator takes longer to load than a whole check.
 */
import { levenshtein } from '../support/libraries';

export interface Schema {
  type?: string;
  /** Says in words what `pattern` accepts. */
  title?: string;
  enum?: readonly unknown[];
  pattern?: string;
  minLength?: number;
  minimum?: number;
  maximum?: number;
  items?: Schema;
  properties?: Record<string, Schema>;
  propertyNames?: { enum: string[] };
  additionalProperties?: boolean | Schema;
  required?: string[];
  /** Keys of which an object needs at least one. */
  anyOf?: { required: string[] }[];
  /** Alternatives that differ in type. */
  oneOf?: Schema[];
}

export type JsonPath = (string | number)[];

export interface Violation {
  location: JsonPath;
  message: string;
}

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  function: 'a function',
  integer: 'a whole number',
  null: 'null',
  object: 'an object',
  signal: 'an AbortSignal',
  string: 'a string',
};

export function problemsOf(value: unknown, schema: Schema, location: JsonPath = []): Violation[] {
  const alternatives = schema.oneOf ?? [schema];
  const chosen = alternatives.find(({ type }) => type === undefined || type === typeOf(value));
  if (!chosen) {
    const expected = alternatives.map(({ type = '' }) => TYPE_NAMES[type]);
    return [{ location, message: `expected ${expected.join(' or ')}, not ${quote(value)}` }];
  }
  const { items } = chosen;
  if (items && Array.isArray(value))
    return [...value].flatMap((item, index) => problemsOf(item, items, [...location, index]));
  if (chosen.type === 'object') return objectProblems(value as object, chosen, location);
  const message = scalarProblem(value, chosen);
  return message === null ? [] : [{ location, message }];
}

/** As in `allow[2].rule: expected…`. */
export function describeProblem({ location, message }: Violation): string {
  const steps = location.map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step));
  return steps.length > 0 ? `${steps.join('')}: ${message}` : message;
}

function objectProblems(value: object, schema: Schema, location: JsonPath): Violation[] {
  const { properties = {}, additionalProperties, required = [], anyOf } = schema;
  const knownKeys = schema.propertyNames?.enum ?? Object.keys(properties);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  const problems = entries.flatMap(([key, item]) => {
    const inner = [...location, key];
    const expected = knownKeys.includes(key) && (properties[key] ?? additionalProperties);
    if (typeof expected === 'object') return problemsOf(item, expected, inner);
    return [{ location: inner, message: `unknown key${advice(key, knownKeys)}` }];
  });
  if (problems.length > 0) return problems;

  const choices = [...required.map((key) => [key]), ...(anyOf ? [anyOf.flatMap((choice) => choice.required)] : [])];
  return choices
    .filter((keys) => !entries.some(([key]) => keys.includes(key)))
    .map((keys) => ({ location, message: `needs ${keys.map(quote).join(' or ')}` }));
}

function scalarProblem(value: unknown, schema: Schema): string | null {
  if (schema.enum && !schema.enum.some((choice) => choice === value))
    return `unknown value ${quote(value)}${advice(typeof value === 'string' ? value : '', schema.enum)}`;
  if (typeof value === 'string' && /[\0\p{Surrogate}]/u.test(value)) return 'holds a NUL or half a character';
  if (schema.minLength && value === '') return 'must not be empty';
  if (schema.pattern && !new RegExp(schema.pattern).test(String(value)))
    return `expected ${schema.title}, not ${quote(value)}`;
  const { minimum = -Infinity, maximum = Infinity } = schema;
  if (typeof value === 'number' && (value < minimum || value > maximum))
    return `expected a number from ${minimum} to ${maximum}, not ${value}`;
  return null;
}

function advice(word: string, choices: readonly unknown[]): string {
  const nearest = nearestWord(word, choices.map(String));
  return nearest ? `; did you mean ${quote(nearest)}?` : `; expected one of ${choices.map(quote).join(', ')}`;
}

/** The choice that `word` most likely misspells, whatever its case and separators. */
export function nearestWord(word: string, choices: readonly string[]): string | null {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_\s]/g, '');
  const typed = plain(word.slice(0, 100));
  const close = choices
    .map((choice) => ({ choice, distance: levenshtein().distance(typed, plain(choice)) }))
    .filter(
      ({ choice, distance }) =>
        distance <= Math.ceil(choice.length / 3) ||
        (typed.length > 2 && (plain(choice).startsWith(typed) || typed.startsWith(plain(choice)))),
    );
  return close.sort((a, b) => a.distance - b.distance)[0]?.choice ?? null;
}

function typeOf(value: unknown): string {
  if (Array.isArray(value)) return 'array';
  if (typeof (value as Partial<AbortSignal> | null)?.throwIfAborted === 'function') return 'signal';
  if (Number.isInteger(value)) return 'integer';
  return value === null ? 'null' : typeof value;
}

function quote(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
  return typeof value === 'object' && value !== null ? String(TYPE_NAMES[typeOf(value)]) : String(value);
}
