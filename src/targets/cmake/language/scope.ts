import { LinkcheckError } from '../../../model/errors';
import type { Argument } from './syntax';

const MAX_VALUE_LENGTH = 2 ** 24;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '', ';': '\\;' };

/** Stands, inside a string, for the value of a variable that only running CMake would tell. */
export function unknown(variable: string): string {
  return `\0${variable.replace(/[\0;]/g, '')}\0`;
}

export function isKnown(value: string): boolean {
  return !value.includes('\0');
}

/** Whether some values of its unknown parts would make `value` equal `text`. */
export function couldBe(value: string, text: string): boolean {
  if (isKnown(value)) return value === text;
  const knownParts = value.split('\0').filter((_, index) => index % 2 === 0);
  const [first = '', last = ''] = [knownParts[0], knownParts.at(-1)];
  return text.startsWith(first) && text.endsWith(last) && knownParts.every((part) => text.includes(part));
}

/** The items of a list, without the empty ones. */
export function splitList(value: string): string[] {
  return value
    .split(/(?<!\\);/)
    .filter(Boolean)
    .map((item) => item.replaceAll('\\;', ';'));
}

/** Variables. One that was never assigned is unknown rather than empty, since CMake itself may have set it. */
export class Scope {
  constructor(
    private readonly parent: Scope | null = null,
    private readonly values = new Map<string, string>(),
  ) {}

  has(name: string): boolean {
    return this.values.has(name) || (this.parent?.has(name) ?? false);
  }

  get(name: string): string {
    return this.values.get(name) ?? this.parent?.get(name) ?? unknown(name);
  }

  /** The variables that were assigned in this very scope. */
  assigned(): Map<string, string> {
    return new Map(this.values);
  }

  set(name: string, value: string): void {
    this.values.set(name, bounded(value));
  }

  forget(name: string): void {
    this.values.set(name, unknown(name));
  }

  /** Takes over the assignments of child scopes, of which one really ran. Where they differ, the value is unknown. */
  merge(branches: Scope[]): void {
    for (const name of new Set(branches.flatMap((branch) => [...branch.values.keys()]))) {
      const [value = '', ...others] = branches.map((branch) => branch.get(name));
      this.values.set(name, others.every((other) => other === value) ? value : unknown(name));
    }
  }

  /** The values that an argument stands for: a bare one is split as a list. */
  expand({ text, form }: Argument): string[] {
    if (form === 'bracket') return [text];
    const value = /[$\\]/.test(text) ? this.substitute(text) : text;
    return form === 'quoted' ? [value] : splitList(value);
  }

  private substitute(text: string): string {
    const enclosing: { before: string; isEnvironment: boolean }[] = [];
    let current = '';
    for (const [piece] of text.matchAll(/\\[^]|\$(?:ENV|CACHE)?\{|\}|[^\\$}]+|[^]/g)) {
      const reference = piece === '}' && enclosing.pop();
      if (reference) {
        const readable = !reference.isEnvironment && isKnown(current);
        current = bounded(reference.before + (readable ? this.get(current) : unknown(current)));
      } else if (piece.startsWith('$') && piece.endsWith('{')) {
        enclosing.push({ before: current, isEnvironment: piece === '$ENV{' });
        current = '';
      } else {
        current += piece.startsWith('\\') ? (ESCAPES[piece.slice(1)] ?? piece.slice(1)) : piece;
      }
    }
    return current;
  }
}

function bounded(value: string): string {
  if (value.length <= MAX_VALUE_LENGTH) return value;
  throw new LinkcheckError('limit-exceeded', 'a CMake variable grows past 16 MiB');
}
