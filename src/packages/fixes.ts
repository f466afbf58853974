import type { Fix } from '../model/report';
import type { Unresolved } from '../model/unresolved';
import { append, groupBy, uniqueBy } from '../support/collections';
import { versionedName } from '../support/symbol-versions';
import { PlannedEdit } from '../targets/requests';
import type { LibraryResult } from './libraries';

/** A library that both a Config and a `.pc` file declare lacks each symbol only once. */
export function mergeUnresolved(entries: Unresolved[]): Unresolved[] {
  const merged: Unresolved[] = [];
  for (const [first, ...others] of groupBy(entries, ({ artifact, holder }) => `${artifact}\0${holder}`).values()) {
    if (!first) continue;
    const symbols = [...first.symbols];
    for (const other of others) append(symbols, other.symbols);
    merged.push({ ...first, symbols: uniqueBy(symbols, versionedName) });
  }
  return merged;
}

/** Turns fixes for a build into fixes for the declarations that fall short. */
export function asDeclarations(fixes: Fix[], checked: LibraryResult[]): Fix[] {
  const pairs = checked.flatMap(({ library, unresolved, taken }) => {
    // An archive whose host code is whole can get a fix only for its device code.
    const holders = [...unresolved.map(({ holder }) => holder), ...(taken.length > 0 ? [library.path] : [])];
    return holders.map((holder) => ({ holder, library, isSure: unresolved.length > 0 }));
  });
  const byHolder = groupBy(pairs, ({ holder }) => holder);
  return fixes.map((fix) => {
    const additions = fix.add.map((library, index) => ({ ...library, flag: fix.flags[index] ?? library.path }));
    const candidates = byHolder.get(fix.artifact) ?? [];
    const lacking = candidates.some(({ isSure }) => isSure) ? candidates.filter(({ isSure }) => isSure) : candidates;
    const remedies = lacking.map(({ library }) => ({ target: library.target, ...library.remedy(additions) }));
    const [first, ...others] = uniqueBy(remedies, ({ edit }) => edit.file);
    if (!first) return fix;
    const notes = [first.note, ...others.map(({ edit }) => `${edit.file} needs it too: ${edit.text}`), fix.note];
    const items = [first, ...others].flatMap((remedy) => remedy.items);
    const edit = new PlannedEdit(first.edit, { system: 'package', user: { name: first.target }, items });
    return { ...fix, target: first.target, edit, note: notes.filter(Boolean).join(' ') || null };
  });
}
