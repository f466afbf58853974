import { LinkcheckError } from '../../../model/errors';
import { concatenated } from '../../../support/collections';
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
  if (!value.includes(';')) return value === '' ? [] : [value];
  if (!value.includes('\\')) return value.split(';').filter(Boolean);
  return value
    .split(/(?<!\\);/)
    .filter(Boolean)
    .map((item) => item.replaceAll('\\;', ';'));
}

/** The items of several lists. Nearly always each has one. */
export function splitLists(values: string[]): string[] {
  return values.every((value) => value !== '' && !value.includes(';')) ? values : values.flatMap(splitList);
}

/** What a variable holds where no code has assigned it; null if it is not set. */
export type Defaults = (name: string) => string | null;

/** A variable's value, and the earlier ones that a snapshot may still see. Null after `unset`. */
interface Version {
  value: string | null;
  time: number;
  earlier: Version | undefined;
}

/** Variables. By default one that was never assigned is unknown rather than empty, since CMake may have set it. */
export class Scope {
  private readonly values = new Map<string, Version>();

  constructor(
    private readonly defaults: Defaults = unknown,
    private readonly clock = { now: 0 },
    private readonly parent: Scope | null = null,
    /** It sees the parent as that was at this time. */
    private readonly parentTime = Infinity,
  ) {}

  child(): Scope {
    return new Scope(this.defaults, this.clock, this);
  }

  /** A child that keeps today's values, whatever is assigned here later. Nothing is copied. */
  snapshot(): Scope {
    return new Scope(this.defaults, this.clock, this, this.clock.now++);
  }

  /** Null if it is not set. */
  lookup(name: string): string | null {
    return this.versionAt(name, Infinity)?.value ?? this.defaults(name);
  }

  get(name: string): string {
    return this.lookup(name) ?? '';
  }

  /** As `lookup`, for a command that fills a variable: one that nothing has spoken of is taken to be unset. */
  initial(name: string): string | null {
    const value = this.lookup(name);
    return value === unknown(name) && !this.isAssigned(name) ? null : value;
  }

  isAssigned(name: string): boolean {
    return (this.versionAt(name, Infinity)?.value ?? null) !== null;
  }

  /** The variables that were assigned in this very scope. */
  assigned(): Map<string, string> {
    return new Map([...this.values].flatMap(([name, { value }]) => (value === null ? [] : [[name, value] as const])));
  }

  set(name: string, value: string | null): void {
    const { now } = this.clock;
    const last = this.values.get(name);
    this.values.set(name, {
      value: value && bounded(value),
      time: now,
      earlier: last?.time === now ? last.earlier : last,
    });
  }

  forget(name: string): void {
    this.set(name, unknown(name));
  }

  /** Takes over the assignments of child scopes, of which one really ran. Of a list, the common start stays known. */
  merge(branches: Scope[]): void {
    for (const name of new Set(branches.flatMap((branch) => [...branch.values.keys()]))) {
      const values = branches.map((branch) => branch.lookup(name));
      const [first = null] = values;
      if (values.every((value) => value === first)) this.set(name, first);
      else this.set(name, [...commonStart(values.map((value) => value?.split(';') ?? [])), unknown(name)].join(';'));
    }
  }

  private versionAt(name: string, time: number): Version | undefined {
    let version = this.values.get(name);
    while (version && version.time > time) version = version.earlier;
    return version ?? this.parent?.versionAt(name, Math.min(time, this.parentTime));
  }

  /** The values that an argument stands for: a bare one is split as a list. */
  expand({ text, form }: Argument): string[] {
    if (form === 'bracket') return [text];
    const value = /[$\\]/.test(text) ? this.substitute(text) : text;
    return form === 'quoted' ? [value] : splitList(value);
  }

  expandAll(args: Argument[]): string[] {
    // Most commands list plain file names, often hundreds.
    const texts = args.map(({ text }) => text);
    const isPlain = !texts.includes('') && !/[$\\;]/.test(texts.join(' '));
    return isPlain ? texts : concatenated(args.map((argument) => this.expand(argument)));
  }

  private substitute(text: string): string {
    if (/^\$\{\w+\}$/.test(text)) return this.get(text.slice(2, -1));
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

function commonStart([first = [], ...others]: string[][]): string[] {
  const end = first.findIndex((item, index) => item === '' || others.some((other) => other[index] !== item));
  return end < 0 ? first : first.slice(0, end);
}

function bounded(value: string): string {
  if (value.length <= MAX_VALUE_LENGTH) return value;
  throw new LinkcheckError('limit-exceeded', 'a CMake variable grows past 16 MiB');
}
