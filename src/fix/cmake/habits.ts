// How a project writes its dependencies: under which keywords of each wrapper, and by which of a target's names.

import { concatenated, groupBy, memo, once, unique } from '../../support/collections';
import type { Declarations, DeclaredLink, CallSite } from '../../targets/cmake/declarations';
import { isKnown } from '../../targets/cmake/language/scope';
import { orderOf } from '../layout';
import { listsOf, type CallWord, type List } from './lists';

/** A dependency as some call writes it. */
export interface Mention {
  site: CallSite;
  list: List;
  word: string;
  /** The target that it names; null for a plain library or a flag. */
  target: string | null;
}

export class Habits {
  private readonly bySite: Map<CallSite, Mention[]>;
  /** Null has all. */
  private readonly byCommand: Map<string | null, Mention[]>;
  private readonly byTarget: Map<string | null, Mention[]>;
  private readonly aliases: Map<string, [string, string][]>;
  private readonly formCounts = new Map<string, number>();
  private readonly headings = new Map<string, Mention[][]>();

  constructor(private readonly declarations: Declarations) {
    const links = concatenated([...declarations.targets.values()].map((it) => (it.imported ? [] : it.links)));
    const mentions = concatenated(
      [...groupBy(links, ({ site }) => site)].map(([site, same]) => (site ? this.mentionsAt(site, same) : [])),
    );
    this.bySite = groupBy(mentions, ({ site }) => site);
    this.byCommand = groupBy(mentions, ({ site }): string | null => site.command.name).set(null, mentions);
    this.byTarget = groupBy(mentions, ({ target }) => target);
    const usable = [...declarations.aliases].filter(([alias]) => !declarations.doubtfulAliases.has(alias));
    this.aliases = groupBy(usable, ([, name]) => name);
    for (const form of this.formsOf(mentions)) this.formCounts.set(form, (this.formCounts.get(form) ?? 0) + 1);
  }

  /** Whether most of the project's lists are sorted, of those that are too long to be so by chance. */
  readonly sortsLists = once(() => {
    const lists = [...groupBy(this.byCommand.get(null) ?? [], ({ list }) => list).values()].filter(
      ({ length }) => length > 2,
    );
    return 2 * lists.filter((list) => orderOf(list.map(({ word }) => word))).length > Math.max(lists.length, 2);
  });

  mentionsIn(site: CallSite): Mention[] {
    return this.bySite.get(site) ?? [];
  }

  /** What the calls of a command list under each heading, of targets or else of plain libraries. The commonest first. */
  usesOf(command: string | null, ofTargets: boolean): Mention[][] {
    return memo(this.headings, `${command} ${ofTargets}`, () => {
      const alike = this.byCommand.get(command)?.filter(({ target }) => (target !== null) === ofTargets) ?? [];
      return [...groupBy(alike, ({ list }) => list.heading.join(' ')).values()].sort((a, b) => b.length - a.length);
    });
  }

  headingsOf(command: string | null, ofTargets: boolean): string[][] {
    return this.usesOf(command, ofTargets).flatMap(([first]) => (first ? [first.list.heading] : []));
  }

  /**
   * The words that may name a target, the likeliest first: as `neighbours` are named, or as others name it, or as
   * the project names its targets. A wrapper may add to a word, so the parts of its names are among them.
   */
  spellingsOf(target: string, neighbours: Mention[]): string[] {
    const names = [target, ...(this.aliases.get(target) ?? []).map(([alias]) => alias)];
    const words = unique([...names, ...names.flatMap(partsOf)]);
    if (words.length === 1) return words;
    const nearby = this.formsOf(neighbours);
    const uses = groupBy(this.byTarget.get(target) ?? [], ({ word }) => word);
    const scored = words.map((word) => {
      const form = this.formOf(word, target);
      return {
        word,
        scores: [
          nearby.filter((it) => it === form).length,
          uses.get(word)?.length ?? 0,
          this.formCounts.get(form) ?? 0,
        ],
      };
    });
    return scored.sort((a, b) => compareScores(a.scores, b.scores)).map(({ word }) => word);
  }

  /** The first spelling that needs no wrapper. */
  nameOf(target: string, neighbours: Mention[]): string {
    return this.spellingsOf(target, neighbours).find((word) => this.declarations.nameIn(word) === target) ?? target;
  }

  /** A target that has one name says nothing about which its users prefer. */
  private formsOf(mentions: Mention[]): string[] {
    const telling = mentions.filter(
      (it): it is Mention & { target: string } =>
        it.target !== null && (it.word !== it.target || this.aliases.has(it.target)),
    );
    return telling.map(({ word, target }) => this.formOf(word, target));
  }

  private formOf(word: string, target: string): string {
    if (word === target) return 'name';
    const namespace = word.slice(0, word.indexOf('::') + 1);
    return `${this.declarations.aliases.has(word) ? 'alias' : 'part'} ${namespace}`;
  }

  private mentionsAt(site: CallSite, links: DeclaredLink[]): Mention[] {
    const items = new Map<CallWord, string>();
    links.forEach(({ item }) => {
      const word = wordBehind(item, site);
      if (word) memo(items, word, () => item);
    });
    const linked = new Set([...items.keys()].map(({ text }) => text));
    const lists = listsOf(
      site.command,
      (word) => looksLikeKeyword(word) && !linked.has(word),
      (word) => items.has(word),
    );
    const mentions: Mention[] = [];
    lists.forEach((list) =>
      list.items.forEach((word) => {
        const item = items.get(word);
        if (item !== undefined) mentions.push({ site, list, word: word.text, target: this.targetIn(item) });
      }),
    );
    return mentions;
  }

  private targetIn(item: string): string | null {
    const name = this.declarations.nameIn(item);
    return this.declarations.targets.has(name) || (name.includes('::') && isKnown(name)) ? name : null;
  }
}

export function looksLikeKeyword(word: string): boolean {
  return /^[A-Z][A-Z_]+$/.test(word);
}

/** Orders by the first score that differs, the higher first. */
export function compareScores(a: number[], b: number[]): number {
  return b.map((score, index) => score - (a[index] ?? 0)).find(Boolean) ?? 0;
}

/** What a wrapper could make a name from by adding to either end, as `::b` and `b` for `a::b`. */
function partsOf(name: string): string[] {
  return [...name.matchAll(/::|[_.-]/g)].flatMap(({ 0: mark, index }) => {
    const end = name.slice(index + mark.length);
    return (mark === '::' ? [end, mark + end] : [end, name.slice(0, index)]).filter(Boolean);
  });
}

/** The word of a call that became a link item, perhaps in a longer name or a generator expression. */
function wordBehind(item: string, { command: { args } }: CallSite): CallWord | undefined {
  const exact = args.findLast(({ text }) => text === item);
  if (exact) return exact;
  const name = item.replace(/^\$<.*[^:]:(?!:)|>+$/g, '');
  const parts = [name, ...partsOf(name)];
  return args.slice(1).findLast(({ text }) => parts.includes(text));
}
