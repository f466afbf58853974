import { basename, dirname, isAbsolute, relative } from 'node:path';
import { styleText } from 'node:util';
import type { SymbolName } from '../model/report';
import { isWithin } from '../support/paths';
import { listOf } from '../support/words';
import { clip, plain } from './escape';

export interface RenderOptions {
  /** What paths are shown relative to; for the CI formats, the root of the repository. */
  cwd: string;
  /** Whether the text report has colour. */
  color?: boolean;
  /** Whether to show notes, and long lists in full. */
  verbose?: boolean;
}

export type Style = 'bold' | 'dim' | 'red' | 'yellow' | 'green' | 'cyan';

const LONGEST_SYMBOL = 400;
const NAMES_IN_A_LINE = 3;

const STD_STRING =
  /std::(__\w+::)?basic_(string(?:_view)?)<char, ?std::(?:__\w+::)?char_traits<char>(?:, ?std::(?:__\w+::)?allocator<char>)? ?>(?: (?=>))?/g;

/** Turns what a report holds into what a person reads. Every string that it returns is inert. */
export class Display {
  readonly verbose: boolean;
  private readonly cwd: string;
  private readonly color: boolean;
  private readonly cwdInProse: RegExp;

  constructor({ cwd, color = false, verbose = false }: RenderOptions) {
    this.cwd = cwd;
    this.color = color;
    this.verbose = verbose;
    // Not after `=` or `,`: there the path is part of a flag or a variable, and must stay absolute to work.
    this.cwdInProse = new RegExp(`(?<=^|[\\s('"\`])${cwd.replace(/[^\w/]/g, '\\$&')}/(?=[^\\s/])`, 'g');
  }

  paint(style: Style, text: string): string {
    return this.color && text ? styleText(style, text, { validateStream: false }) : text;
  }

  path(path: string): string {
    if (!isAbsolute(path) || this.cwd === '/') return plain(path);
    const near = isWithin(path, this.cwd) ? path.slice(this.cwd.length + 1) : relative(this.cwd, path);
    return plain(near.length < path.length ? near || '.' : path);
  }

  /** A path that follows `first` in a list, without the directory if that is the same. */
  beside(first: string, path: string): string {
    return dirname(first) === dirname(path) ? plain(basename(path)) : this.path(path);
  }

  /** `libfoo.a(bar.o)`, as linkers write it. */
  place({ path, member }: { path: string; member: string | null }): string {
    return member === null ? this.path(path) : `${this.path(path)}(${plain(member)})`;
  }

  /** A sentence, with the paths in it shortened. */
  prose(text: string): string {
    return plain(text.replace(this.cwdInProse, ''));
  }

  /** With `keepAbi`, a string's inline namespace stays, for where it is the very difference. */
  name(demangled: string, keepAbi = false): string {
    if (this.verbose) return plain(demangled);
    return clip(plain(demangled.replace(STD_STRING, keepAbi ? 'std::$1$2' : 'std::$2')), LONGEST_SYMBOL);
  }

  symbol({ demangled, version }: SymbolName, keepAbi = false): string {
    return this.name(demangled, keepAbi) + (version === null ? '' : `@${plain(version)}`);
  }

  /** The lines of the first `limit` items, and a count of the rest. */
  some<T>(items: readonly T[], limit: number, linesOf: (item: T) => string | string[], what = ''): string[] {
    // A count of one would take the line that the item needs.
    const shown = this.verbose || items.length <= limit + 1 ? items : items.slice(0, limit);
    const lines = shown.flatMap((item) => linesOf(item));
    if (shown === items) return lines;
    return [...lines, this.paint('dim', `… and ${items.length - limit} more${what && ` ${what}`}`)];
  }

  /** `a, b, c and 7 more`. */
  list<T>(items: readonly T[], nameOf: (item: T) => string, limit = NAMES_IN_A_LINE): string {
    const shown = this.verbose ? items : items.slice(0, limit);
    const rest = items.length - shown.length;
    return listOf([...shown.map((item) => nameOf(item)), ...(rest > 0 ? [`${rest} more`] : [])]);
  }
}

export function indent(lines: readonly string[], columns = 2): string[] {
  return lines.map((line) => line && ' '.repeat(columns) + line);
}

/** The lines of each block that has any, with an empty line between blocks. */
export function paragraphs(blocks: readonly (readonly string[])[]): string[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index === 0 ? block : ['', ...block]));
}
