import { planAdditions, type Plan } from '../linker/additions';
import { isLinked } from '../native/types';
import type { Run } from '../run';
import { concatenated, memo, unique } from '../support/collections';
import { versionedName } from '../support/symbol-versions';
import { fewestCovering } from './cover';
import type { Wanted } from './offers';
import { compareNumbers, isOwn, type Ranked, type Ranking } from './ranking';

/** Chooses the libraries for one file. Each round simulates a link with those so far, and learns what their members need. */
export class Draft {
  plan: Plan = { order: [], unmet: [], fixedAddress: [] };
  /** Whether the plan comes from a simulated link, and so has what the chosen libraries need in turn. */
  isLinked = true;
  chosen = new Map<string, Ranked>();
  private readonly needs = new Map<string, Plan['unmet'][number]>();
  private readonly banned = new Set<string>();
  /** As of this round, since a search between rounds brings more. */
  private readonly options = new Map<Wanted, Ranked[]>();

  constructor(
    private readonly run: Run,
    readonly ranking: Ranking,
    private readonly symbols: Wanted[],
  ) {}

  /** The symbols that some library still on offer defines. */
  get mended(): Wanted[] {
    return this.symbols.filter((symbol) => this.optionsFor(symbol).length > 0);
  }

  /** Plays one round. It gives the names to search for before the next, or null once the draft is final. */
  advance(): Wanted[] | null {
    this.options.clear();
    this.avoidDeadEnds();
    const options = [...this.symbols, ...this.needs.values()].map((wanted) => this.optionsFor(wanted));
    const libraries = fewestCovering(options.map((list) => list.map((offer) => offer.candidate.path)));
    this.chosen = new Map(concatenated(options).map((offer) => [offer.candidate.path, offer]));
    this.isLinked = !this.needsNoLink(libraries);
    if (!this.isLinked) {
      this.plan = { order: libraries, unmet: [], fixedAddress: [] };
      return null;
    }
    const { holder, file, scope, linkLine, libc, intoSharedLibrary } = this.ranking.referrer;
    const wanted = this.mended.map((symbol) => ({
      name: symbol.demangledOnly ? (this.optionsFor(symbol)[0]?.definition.name ?? symbol.name) : symbol.name,
      version: symbol.version,
    }));
    // Short of a linked file, only the build graph tells what the link has.
    const listed =
      file && isLinked(file)
        ? []
        : [...linkLine.values()].map(({ path }) => path).filter((path) => !libraries.includes(path));
    const present = unique([holder, ...scope, ...listed]);
    this.plan = planAdditions(this.run, { wanted, libraries, present, libc });
    if (intoSharedLibrary && this.ban(this.plan.fixedAddress)) return [];
    const fresh = this.plan.unmet.filter((need) => !this.needs.has(versionedName(need)));
    for (const need of fresh) this.needs.set(versionedName(need), need);
    return fresh.length > 0 ? fresh : null;
  }

  /** A static library has no link of its own. What the project's targets need in turn is for their own checks to find. */
  private needsNoLink(libraries: string[]): boolean {
    const answersForItself = (offer: Ranked | undefined): boolean =>
      offer !== undefined && (isOwn(offer) || isLinked(offer.file));
    return (
      this.ranking.referrer.rule === 'undeclared-dependency' &&
      libraries.every((path) => answersForItself(this.chosen.get(path)))
    );
  }

  /** Gives up a library whose members need what nothing defines, where others can stand in for it. */
  private avoidDeadEnds(): void {
    const deadEnds = [...this.needs.values()].filter((need) => this.optionsFor(need).length === 0);
    const isReplaceable = (path: string): boolean =>
      [...this.symbols, ...this.needs.values()].every((wanted) => {
        const offers = this.offersFor(wanted);
        return (
          offers.length === 0 || offers.some((offer) => offer.candidate.path !== path && offer.file.kind !== 'object')
        );
      });
    this.ban([...new Set(deadEnds.map((need) => need.neededBy))].filter(isReplaceable).slice(0, 1));
  }

  private ban(paths: string[]): boolean {
    const fresh = paths.filter((path) => !this.banned.has(path));
    for (const path of fresh) this.banned.add(path);
    if (fresh.length > 0) [this.needs, this.options].forEach((it) => it.clear());
    return fresh.length > 0;
  }

  private offersFor(wanted: Wanted): Ranked[] {
    const { usable } = this.ranking.choiceFor(wanted);
    return usable.filter((offer) => offer.cycle === null && !this.banned.has(offer.candidate.path));
  }

  /** Fewer libraries never outweigh the ranking: one library that has it all may also repeat half the artifact. */
  optionsFor(wanted: Wanted): Ranked[] {
    return memo(this.options, wanted, () => {
      const offers = this.offersFor(wanted);
      return offers.filter((offer) => compareNumbers(offer.merits, offers[0]?.merits ?? []) === 0);
    });
  }
}
