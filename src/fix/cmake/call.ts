// One call that defines a target or links to it, and the places in it where a dependency could go.

import { memo, once, unique, uniqueBy } from '../../support/collections';
import { LINK_SCOPES, type CallSite } from '../../targets/cmake/declarations';
import { quoteArgument } from '../../targets/cmake/language/syntax';
import type { ProjectTrace } from '../../targets/cmake/trace';
import type { LinkScope } from '../../targets/types';
import type { SourceFile, Splice, Step } from '../placement';
import { looksLikeKeyword, type Habits, type Mention } from './habits';
import { fill, itemIndentOf, listsOf, type CallWord, type List, type Slot } from './lists';
import { Trial } from './trial';

export interface SlotCandidate {
  call: TargetCall;
  slot: Slot;
  /**
   * How much speaks for it. 0: it holds the like already. 1: the project's other calls put the like there.
   * 2: it holds other links, is empty, or serves other wrappers. 3: nothing.
   */
  tier: number;
  neighbours: Mention[];
}

export const LAST_TIER = 3;

export class TargetCall {
  /** Whether it is `target_link_libraries` itself. */
  readonly isDirect: boolean;
  private readonly slots = new Map<string, SlotCandidate[]>();

  constructor(
    readonly site: CallSite,
    readonly file: SourceFile,
    private readonly user: string,
    private readonly trace: ProjectTrace,
    private readonly habits: Habits,
  ) {
    this.isDirect = site.command.name === 'target_link_libraries';
  }

  readonly asWritten = once(() => new Trial(this.trace, this.site, this.file.text));

  readonly lists = once(() => {
    const { flags, keywords } = this.asWritten();
    const linked = new Set(
      this.asWritten()
        .linksOf(this.user)
        .map(({ item }) => item),
    );
    const mentioned = new Set(this.habits.mentionsIn(this.site).map(({ word }) => word));
    const { command, scope } = this.site;
    const isKeyword = (word: string): boolean =>
      LINK_SCOPES.has(word) ||
      flags.has(word) ||
      keywords.has(word) ||
      (!this.isDirect && looksLikeKeyword(word) && !linked.has(word) && word !== command.args[0]?.text);
    const isLinked = (word: CallWord): boolean =>
      word !== command.args[0] &&
      (this.isDirect || mentioned.has(word.text) || scope.expand(word).some((item) => linked.has(item)));
    // In `LINK_LIBS PUBLIC a`, the first keyword has no list of its own.
    const leadsOn = ({ heading, items }: List, next?: List): boolean =>
      items.length === 0 && heading.length === 1 && next?.heading.length === 2 && !flags.has(next.opener?.text ?? '');
    return listsOf(command, isKeyword, isLinked).filter((list, index, all) => !leadsOn(list, all[index + 1]));
  });

  /** `isOutside` is for what the project does not build, which is kept from the target's users where that is easy. */
  candidates(scope: LinkScope, isTarget: boolean, isOutside: boolean): SlotCandidate[] {
    return memo(this.slots, `${scope} ${isTarget} ${isOutside}`, () => this.findSlots(scope, isTarget, isOutside));
  }

  private findSlots(scope: LinkScope, isTarget: boolean, isOutside: boolean): SlotCandidate[] {
    const usual = this.habits.headingsOf(this.site.command.name, isTarget);
    const existing = this.lists().flatMap((list) => this.candidatesIn(list, isTarget, usual));
    const missing = uniqueBy(this.possibleHeadings(scope, usual), ([heading]) => heading.join()).flatMap(
      ([heading, tier]) => {
        const slot = this.newList(heading);
        const neighbours = this.habits.mentionsIn(this.site);
        return slot ? [{ call: this, slot, tier: this.isDirect && isOutside ? 0 : tier, neighbours }] : [];
      },
    );
    return [...existing, ...missing];
  }

  private candidatesIn(list: List, isTarget: boolean, usual: string[][]): SlotCandidate[] {
    const { heading, items, opener } = list;
    const neighbours = this.habits.mentionsIn(this.site).filter(({ word }) => items.some(({ text }) => text === word));
    const holdsTheLike = neighbours.some(({ target }) => (target !== null) === isTarget);
    const isUsual = heading.length > 0 && usual.some((it) => it.join() === heading.join());
    const mayHoldLinks = neighbours.length > 0 || this.holdsLinks(list) || (heading.length > 0 && items.length === 0);
    const tier = this.isDirect || holdsTheLike || isUsual ? 0 : mayHoldLinks ? 2 : LAST_TIER;
    const atEnd: SlotCandidate = { call: this, slot: { kind: 'list', list, heading }, tier, neighbours };
    const string = items.at(-1) ?? opener;
    if (string?.form !== 'quoted' || this.isDirect) return [atEnd];
    return [atEnd, { ...atEnd, slot: { kind: 'string', string, heading } }];
  }

  /** Each with its tier. A wrapper that passes its arguments on takes the keywords of the wrappers behind it. */
  private possibleHeadings(scope: LinkScope, usual: string[][]): (readonly [string[], number])[] {
    const isOldStyle = this.site.command.args.some(({ text }) => /^LINK_(?:PUBLIC|PRIVATE)$/.test(text));
    if (this.isDirect) return [[[isOldStyle ? `LINK_${scope}` : scope], 1]];
    const keywords = [...this.asWritten().keywords];
    const ofOthers = this.habits
      .headingsOf(null, true)
      .filter(([first = '']) => keywords.includes(first) && !LINK_SCOPES.has(first));
    const guesses = [...keywords.map((it) => [it]), ...keywords.map((it) => [it, scope]), [scope]];
    return [
      ...usual.map((heading) => [heading, 1] as const),
      ...ofOthers.map((heading) => [heading, 2] as const),
      ...guesses.map((heading) => [heading, LAST_TIER] as const),
    ];
  }

  /** Null if the call has that list already. */
  newList(heading: string[]): Slot | null {
    const lists = this.lists();
    if (heading.length === 0 || lists.some((list) => list.heading.join() === heading.join())) return null;
    const sibling = heading.length > 1 ? lists.findLast((list) => list.heading[0] === heading[0]) : undefined;
    const isFlag = ({ opener, items }: List): boolean =>
      items.length === 0 && this.asWritten().flags.has(opener?.text ?? '');
    const last = sibling ?? lists.findLast((list) => !isFlag(list));
    const after = last?.items.at(-1) ?? last?.opener;
    return after ? { kind: 'new', after, written: sibling ? heading.slice(1) : heading, heading } : null;
  }

  tryWith(slot: Slot, word: string): Trial {
    return new Trial(this.trace, this.site, this.file.text, this.splices(slot, [word]));
  }

  step(slot: Slot, words: string[]): Step {
    const { command } = this.site;
    const name = this.file.text.slice(command.start, command.start + command.name.length);
    const heading = slot.heading.join(' ');
    const added = unique(words).map(quoteArgument).join(' ');
    const call = `${name}(${this.user} ...)`;
    const description = this.isDirect
      ? `merge into the call there: ${name}(${[this.user, ...slot.heading, added].join(' ')})`
      : `add ${added} to ${heading && `${heading} of `}${call}`;
    return { file: this.file, splices: this.splices(slot, unique(words)), description };
  }

  private splices(slot: Slot, words: string[]): Splice[] {
    return fill(this.file.text, this.site.command, slot, words, {
      itemIndent: this.itemIndent(),
      isUsuallySorted: this.habits.sortsLists(),
    });
  }

  /** As in the call's other lists; failing those, as in the calls beside it. */
  private readonly itemIndent = once(() => {
    const { text, path } = this.file;
    const { command } = this.site;
    if (!text.slice(command.start, command.end).includes('\n')) return null;
    const own = this.lists().findLast(({ heading, items }) => heading.length > 0 && items.length > 0);
    if (own) return itemIndentOf(text, own);
    const [examples = []] = this.habits.usesOf(command.name, true);
    const example = examples.find(({ site }) => site.command.file === path) ?? examples[0];
    return example ? itemIndentOf(this.trace.input.files.read(example.site.command.file), example.list) : null;
  });

  private holdsLinks({ items }: List): boolean {
    const links = this.asWritten().linksOf(this.user);
    return this.site.scope.expandAll(items).some((value) => links.some(({ item }) => item === value));
  }
}
