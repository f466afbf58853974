import type { Fix } from '../model/report';
import type { Unresolved } from '../model/unresolved';
import { append, groupBy, uniqueBy } from '../support/collections';
import type { DeclaredLibrary } from './types';

/** A library that both a Config and a `.pc` file declare lacks each symbol only once. */
export function mergeUnresolved(entries: Unresolved[]): Unresolved[] {
  const merged: Unresolved[] = [];
  for (const [first, ...others] of groupBy(entries, ({ artifact, holder }) => `${artifact}\0${holder}`).values()) {
    if (!first) continue;
    const symbols = [...first.symbols];
    for (const other of others) append(symbols, other.symbols);
    merged.push({ ...first, symbols: uniqueBy(symbols, ({ name, version }) => `${name}@${version}`) });
  }
  return merged;
}

/** Turns fixes for a build into fixes for the declarations that fall short. */
export function asDeclarations(fixes: Fix[], unresolved: Map<DeclaredLibrary, Unresolved[]>): Fix[] {
  const pairs = [...unresolved].flatMap(([library, entries]) => entries.map(({ holder }) => ({ holder, library })));
  const byHolder = groupBy(pairs, ({ holder }) => holder);
  return fixes.map((fix) => {
    const additions = fix.add.map((library, index) => ({ ...library, flag: fix.flags[index] ?? library.path }));
    const libraries = (byHolder.get(fix.artifact) ?? []).map(({ library }) => library);
    const remedies = libraries.map((library) => ({ target: library.target, ...library.remedy(additions) }));
    const [first, ...others] = uniqueBy(remedies, ({ edit }) => edit.file);
    if (!first) return fix;
    const notes = [first.note, ...others.map(({ edit }) => `${edit.file} needs it too: ${edit.text}`), fix.note];
    return { ...fix, target: first.target, edit: first.edit, note: notes.filter(Boolean).join(' ') || null };
  });
}
