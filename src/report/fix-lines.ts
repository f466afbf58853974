import type { Fix } from '../model/report';
import { groupBy } from '../support/collections';
import { indent, type Display } from './display';
import { plain } from './escape';
import { keyOf, type Problem } from './problems';

const FIXES = 4;

/** The same edit for several files is given once. */
export function fixLines({ fixes, holders }: Problem, display: Display): string[] {
  const alike = groupBy(fixes, ({ edit, flags, note }) => keyOf(edit?.file, edit?.text ?? flags.join(' '), note));
  const linesOf = (same: [Fix, ...Fix[]]): string[] => {
    const needsNames = alike.size > 1 || same.length < holders.length;
    const files = needsNames ? display.list(same, ({ artifact }) => display.beside(holders[0] ?? '', artifact)) : null;
    const [first, ...rest] = instructions(same[0], files, display);
    return first === undefined ? [] : [`${display.paint('green', 'fix')}  ${first}`, ...indent(rest, 5)];
  };
  return display.some([...alike.values()] as [Fix, ...Fix[]][], FIXES, linesOf, 'fixes');
}

/** An edit is never shortened: it has to work when pasted into a file elsewhere. */
export function instructions({ edit, flags, note, target }: Fix, files: string | null, display: Display): string[] {
  const notes = note === null ? [] : [display.prose(note)];
  if (edit !== null) {
    const text = edit.text.split('\n').map((line) => display.paint('bold', plain(line)));
    if (edit.file !== null) return [display.path(edit.file) + (edit.line ? `:${edit.line}` : ''), ...text, ...notes];
    return [...(target === null ? [] : [`where target ${plain(target)} is defined`]), ...text, ...notes];
  }
  if (flags.length === 0) return notes;
  const words = flags.map((flag) => shellWord(display.path(flag))).join(' ');
  return [`link ${files === null ? '' : `${files} `}with ${display.paint('bold', words)}`, ...notes];
}

function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
