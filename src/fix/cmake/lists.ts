// The arguments of a call fall into lists, each under its keywords: `LINK_LIBS PUBLIC a b`. A slot is a place in a
// call where a dependency might go.

import { CONFIGURATION_KEYWORDS, LINK_SCOPES } from '../../targets/cmake/declarations';
import { quoteArgument, type CMakeCommand } from '../../targets/cmake/language/syntax';
import { addToList, indentOf, lineEndAt, linesAfter, type ListItem } from '../layout';
import { insertAt, type Splice } from '../placement';

export type CallWord = CMakeCommand['args'][number];

export interface List {
  /** A wrapper's keyword, a scope such as PUBLIC, or both. Empty for the arguments before any keyword. */
  heading: string[];
  /** The argument before its items. */
  opener: CallWord | undefined;
  items: CallWord[];
}

/** The end of a list; a list that the call lacks, to go after an argument; or the end of a quoted list. */
export type Slot =
  | { kind: 'list'; list: List; heading: string[] }
  | { kind: 'new'; after: CallWord; written: string[]; heading: string[] }
  | { kind: 'string'; string: CallWord; heading: string[] };

/** Before any keyword, only the last words are a list: those that `isLinked`. */
export function listsOf(
  { args }: CMakeCommand,
  isKeyword: (word: string) => boolean,
  isLinked: (word: CallWord) => boolean,
): List[] {
  const first = args.findIndex(({ text, form }) => form === 'bare' && isKeyword(text));
  const leading = first < 0 ? args : args.slice(0, first);
  const opener = leading.findLastIndex((word) => !isLinked(word));
  const lists: List[] = [{ heading: [], opener: leading[opener], items: leading.slice(opener + 1) }];
  let keyword: string[] = [];
  for (const word of args.slice(leading.length)) {
    if (word.form !== 'bare' || !isKeyword(word.text)) {
      lists.at(-1)?.items.push(word);
    } else if (LINK_SCOPES.has(word.text)) {
      lists.push({ heading: [...keyword, word.text], opener: word, items: [] });
    } else {
      keyword = [word.text];
      lists.push({ heading: keyword, opener: word, items: [] });
    }
  }
  return lists;
}

/** The indent of a list's items, if they start on the line after its keyword. */
export function itemIndentOf(text: string, { heading, items: [first] }: List): string | null {
  return first && heading.length > 0 ? indentOf(text, first) : null;
}

/** What a list that is empty or short cannot show itself. */
export interface SlotStyle {
  itemIndent: string | null;
  isUsuallySorted: boolean;
}

export function fill(
  text: string,
  command: CMakeCommand,
  slot: Slot,
  words: string[],
  { itemIndent, isUsuallySorted }: SlotStyle,
): Splice[] {
  if (slot.kind === 'string') {
    const escaped = words.map((word) => quoteArgument(word).replace(/^"|"$/g, ''));
    return [insertAt(slot.string.end - 1, (slot.string.text === '' ? '' : ';') + escaped.join(';'))];
  }
  if (slot.kind === 'list' && slot.list.items.length > 0) return extend(text, slot.list.items, words, isUsuallySorted);
  const after = slot.kind === 'new' ? slot.after : slot.list.opener;
  if (!after) return [];
  const quoted = words.map(quoteArgument);
  const items = quoted
    .map((word) => (itemIndent === null ? ' ' : lineEndAt(text, after.end) + itemIndent) + word)
    .join('');
  if (slot.kind === 'list')
    return itemIndent === null
      ? [insertAt(after.end, items)]
      : linesAfter(
          text,
          after,
          quoted.map((word) => itemIndent + word),
        );
  const indent = keywordIndentOf(text, command);
  const list = slot.written.join(' ') + items;
  return indent === null ? [insertAt(after.end, ` ${list}`)] : linesAfter(text, after, [indent + list]);
}

function extend(text: string, neighbours: CallWord[], words: string[], isUsuallySorted: boolean): Splice[] {
  // `debug` and its like govern the word after them, so nothing may come between.
  const hasPairs = neighbours.some((word) => CONFIGURATION_KEYWORDS.has(word.text));
  const items = neighbours.map(({ start, end, text }): ListItem => ({
    start,
    end,
    key: hasPairs || text.includes('$') ? null : text,
  }));
  const areQuoted = neighbours.every(({ form }) => form === 'quoted') && items.some(({ key }) => key !== null);
  const spelled = (word: string): string =>
    areQuoted && quoteArgument(word) === word ? `"${word}"` : quoteArgument(word);
  return addToList(
    text,
    items,
    words.map((word) => ({ text: spelled(word), key: word })),
    { isUsuallySorted },
  );
}

/** A keyword stands where the call's others do, or else where its other arguments do. */
function keywordIndentOf(text: string, { args }: CMakeCommand): string | null {
  const indents = (words: CallWord[]): string[] => words.flatMap((word) => indentOf(text, word) ?? []);
  const [outermost] = indents(args.filter((word) => /^[A-Z_]+$/.test(word.text))).sort((a, b) => a.length - b.length);
  return outermost ?? indents(args).at(-1) ?? null;
}
