import { isLinked, type FileId, type Located } from '../native/types';
import type { Run } from '../run';
import { groupBy, memo, once, uniqueBy } from '../support/collections';
import { isBuildTarget } from '../targets/build-system';
import type { Target } from '../targets/types';
import { catalogOf } from './catalog';
import type { Offer, Offers, Wanted } from './offers';
import { overlapsOf } from './overlaps';
import type { Referrer } from './referrer';
import { isSanitizerName, objectionTo, releaseInLink, type Objection } from './usability';

/** Where a provider comes from, the best first. */
const ORIGINS = ['own', 'other-configuration', 'link-line', 'found', 'searched', 'other-build', 'system'] as const;
export type Origin = (typeof ORIGINS)[number];

/** What a definition is worth to one referrer. */
interface Standing {
  target: Target | null;
  origin: Origin;
  /** The chain of targets that makes the build system refuse it. */
  cycle: string[] | null;
  /** Compared first, lowest first. A fix chooses only among the offers that are best in these. */
  merits: number[];
}

export interface Ranked extends Offer, Standing {}

export interface Choice {
  /** Best first, one for each file. */
  usable: Ranked[];
  refused: (Offer & { objection: Objection })[];
}

/** A choice that holds for all the names that the same files define alike. An index is a place in a name's offers. */
interface Verdict {
  usable: (Standing & { index: number })[];
  refused: { index: number; objection: Objection }[];
}

export const MAX_PROVIDERS = 20;
/** So many of the best are read, to tell a monolith from its components. */
const MAX_COMPARED = 32;

export function compareNumbers(a: number[], b: number[]): number {
  const place = a.findIndex((value, index) => value !== b[index]);
  return place < 0 ? 0 : (a[place] ?? 0) - (b[place] ?? 0);
}

export function isOwn({ origin }: Pick<Standing, 'origin'>): boolean {
  return origin === 'own' || origin === 'other-configuration';
}

function originOf(
  run: Run,
  { candidate, file }: Omit<Offer, 'definition'>,
  target: Target | null,
  referrer: Referrer,
): Origin {
  const tree = target?.tree ?? run.targets.treeOf(candidate.path);
  // A package that the project downloads or installs into its build tree is not one of its targets.
  if (tree !== null && tree === referrer.tree && (target?.tree || !referrer.graph))
    return (target?.configuration ?? null) === (referrer.target?.configuration ?? null) ? 'own' : 'other-configuration';
  if (referrer.linkLine.has(file.id)) return 'link-line';
  if (target?.findModule || (referrer.tree && catalogOf(run).isFound(referrer.tree, candidate.path))) return 'found';
  if (candidate.isSystem) return 'system';
  return tree === null || referrer.tree === null || tree === referrer.tree ? 'searched' : 'other-build';
}

/** Tells whether a referrer's own project provides a name. That is quicker than a choice, since it ranks nothing. */
export function ownProviderTest(run: Run, referrer: Referrer): (wanted: Wanted, all: Offer[]) => boolean {
  const known = new Map<string, Map<string, boolean>>();
  return (wanted, all) => {
    const isOwnProvider = (offer: Offer): boolean =>
      objectionTo(run, offer, wanted, referrer, all) === null &&
      isOwn({ origin: originOf(run, offer, run.targets.targetOf(offer.candidate.path), referrer) });
    const alike = memo(known, demandOf(wanted), () => new Map<string, boolean>());
    return memo(alike, shapeOf(all), () => all.some(isOwnProvider));
  };
}

/** All that a verdict depends on in the reference. */
function demandOf({ name, version, hidden }: Wanted): string {
  const kind = (hidden ? 'hidden ' : '') + (isSanitizerName(name) ? 'sanitizer' : '');
  return version === null ? kind : `${kind}@${version}`;
}

const shapes = new WeakMap<Offer[], string>();

/** All that a verdict depends on in a name's offers. */
function shapeOf(offers: Offer[]): string {
  const describe = ({ file, definition: it }: Offer): string =>
    `${file.id},${it.version},${it.isDefault},${it.visibility},${it.weak},${it.needsFixedAddress}`;
  return memo(shapes, offers, () => offers.map(describe).join(' '));
}

/** Sorts the offers for one file's missing symbols. */
export class Ranking {
  /** How many of the missing symbols each file defines. */
  private readonly coverage = new Map<FileId, number>();
  /** The libraries that alone define one of them. */
  private readonly indispensable = new Set<FileId>();
  /** One for each set of symbols that the same files define alike. */
  private readonly samples: Wanted[] = [];
  private readonly byDemand = new Map<string, { verdicts: Map<string, Verdict>; choices: Map<Offer[], Choice> }>();

  constructor(
    private readonly run: Run,
    private readonly offers: Pick<Offers, 'of'>,
    readonly referrer: Referrer,
  ) {
    for (const alike of groupBy(referrer.symbols, (symbol) => shapeOf(offers.of(symbol))).values()) {
      const sample = alike[0] as Wanted;
      const all = uniqueBy(offers.of(sample), ({ file }) => file);
      this.samples.push(sample);
      for (const { file } of all) this.coverage.set(file.id, (this.coverage.get(file.id) ?? 0) + alike.length);
      const [only, ...others] = all.filter(({ file }) => file.kind !== 'object');
      if (only && others.length === 0) this.indispensable.add(only.file.id);
    }
  }

  choiceFor(wanted: Wanted): Choice {
    const all = this.offers.of(wanted);
    const { verdicts, choices } = memo(this.byDemand, demandOf(wanted), () => ({
      verdicts: new Map<string, Verdict>(),
      choices: new Map<Offer[], Choice>(),
    }));
    return memo(choices, all, () => {
      const { usable, refused } = memo(verdicts, shapeOf(all), () => this.judge(all, wanted));
      const at = (index: number): Offer => all[index] as Offer;
      return {
        usable: usable.map(({ index, target, origin, cycle, merits }): Ranked => {
          const { candidate, file, definition } = at(index);
          return { candidate, file, definition, target, origin, cycle, merits };
        }),
        refused: refused.map(({ index, objection }) => ({ ...at(index), objection })),
      };
    });
  }

  private judge(all: Offer[], wanted: Wanted): Verdict {
    const { run, referrer } = this;
    const judged = all.map((offer, index) => ({
      offer,
      index,
      objection: objectionTo(run, offer, wanted, referrer, all),
    }));
    const refused = judged.flatMap(({ index, objection }) =>
      objection && objection !== 'unfit' ? { index, objection } : [],
    );
    const fit = uniqueBy(
      judged.filter(({ objection }) => objection === null),
      ({ offer }) => offer.file,
    );
    const ranked = this.rank(fit.map(({ offer, index }) => this.withStanding(offer, index)));
    const usable: Verdict['usable'] = [];
    for (const it of ranked) {
      if (usable.length === MAX_PROVIDERS || (it.origin === 'system' && usable[0] && isOwn(usable[0]))) break;
      if (isOwn(it) || !releaseInLink(run, it, referrer, this.addedBeside(it, all))) usable.push(it);
      else refused.push({ index: it.index, objection: 'other-release' });
    }
    return { usable, refused: refused.slice(0, MAX_PROVIDERS) };
  }

  /** The libraries of a better origin that other symbols will bring into the link, whatever is chosen for this one. */
  private addedBeside({ origin }: Ranked, rivals: Offer[]): Located[] {
    return this.favourites()
      .filter(
        (it) => ORIGINS.indexOf(it.origin) < ORIGINS.indexOf(origin) && !rivals.some(({ file }) => file === it.file),
      )
      .map(({ candidate: { path }, file }) => ({ path, file }));
  }

  /** For each symbol, the fit library of the best origin, unless that is the system. */
  private readonly favourites = once(() => {
    const { run, referrer } = this;
    return this.samples.flatMap((wanted) => {
      const all = this.offers.of(wanted);
      return all
        .filter(({ candidate, file }) => !candidate.isSystem && file.kind !== 'object')
        .filter((it) => objectionTo(run, it, wanted, referrer, all) === null)
        .map((it) => ({ ...it, origin: originOf(run, it, run.targets.targetOf(it.candidate.path), referrer) }))
        .sort((a, b) => ORIGINS.indexOf(a.origin) - ORIGINS.indexOf(b.origin))
        .slice(0, 1);
    });
  });

  private withStanding({ candidate, file, definition }: Offer, index: number): Ranked & { index: number } {
    const { target: user, graph } = this.referrer;
    const known = this.run.targets.targetOf(candidate.path);
    const target = known?.tree || known?.imported ? known : (graph?.importedAs(candidate.path) ?? known);
    const cycle = user && target && this.run.targets.cycle(user, target);
    const origin = originOf(this.run, { candidate, file }, target, this.referrer);
    return { candidate, file, definition, target, origin, cycle, merits: [], index };
  }

  private rank<T extends Ranked>(offers: T[]): T[] {
    const overlaps = this.overlapsWith(offers);
    const withMerits = offers.map((it, index) => ({
      ...it,
      merits: [
        Number(!isOwn(it)),
        Number(it.cycle !== null),
        overlaps[index] ?? 0,
        ORIGINS.indexOf(it.origin),
        // An inline function that some library happens to hold is no reason to link that one.
        Number(it.definition.weak && !it.candidate.isSystem),
        Number(it.file.kind === 'object'),
        Number(it.file.kind === 'archive' && it.origin === 'system'),
      ],
    }));
    const sorted = this.sorted(withMerits);
    const best = sorted.filter((it) => compareNumbers(it.merits, sorted[0]?.merits ?? []) === 0);
    // A small system library that repeats part of a large one replaces it, as allocators do.
    if (best.length < 2 || best[0]?.origin === 'system') return sorted;
    const monoliths = this.monolithsAmong(best.slice(0, MAX_COMPARED));
    const isLikeUser = (it: T): boolean =>
      (it.file.kind === 'archive') === (isOwn(it) && this.referrer.target?.kind === 'static');
    return this.sorted(
      sorted.map((it) => ({
        ...it,
        merits: [...it.merits, Number(monoliths.has(it.file.id)), Number(it.target !== null && !isLikeUser(it))],
      })),
    );
  }

  /** Each count walks the referrer's symbols, so the first is for all the files that those lead to. A warning is not worth it. */
  private overlapsWith(offers: Ranked[]): number[] {
    const { file, rule } = this.referrer;
    if (!file || offers.length < 2 || rule === 'undeclared-dependency') return [];
    const counts = overlapsOf(this.run).of(file.id, [...offers.map((offer) => offer.file.id), ...this.coverage.keys()]);
    return offers.map((offer, index) => (this.sharesParts(offer) ? 0 : (counts[index] ?? 0)));
  }

  /** A project that builds some objects into both libraries repeats those on purpose. One that holds the other does not count. */
  private sharesParts({ target }: Ranked): boolean {
    const user = this.referrer.target;
    if (!isBuildTarget(target) || !isBuildTarget(user) || target.kind === 'objects') return false;
    const theirs = new Set(target.objects());
    const common = user.objects().filter((object) => theirs.has(object));
    return common.length > 0 && common.length < user.objects().length;
  }

  /** Those that contain another of the offers, where that one is the better library to link. */
  private monolithsAmong(offers: Ranked[]): Set<FileId> {
    const overlaps = overlapsOf(this.run);
    const containers = overlaps.containersAmong(offers.map(({ file }) => file.id));
    const components = offers.filter(({ file }) => !containers.has(file.id));
    const coverageOf = ({ file }: Ranked): number => this.coverage.get(file.id) ?? 0;
    // A cut-down variant that no target links is no component of the project.
    const isFavoured = (it: Ranked): boolean =>
      this.userCount(it) > 1 && components.every((part) => this.userCount(part) === 0);
    const sparesSeveral = (it: Ranked): boolean =>
      !isOwn(it) && components.every((part) => coverageOf(part) < coverageOf(it)) && !overlaps.isLarge(it.file.id);
    const others = offers.filter(({ file }) => containers.has(file.id) && !this.indispensable.has(file.id));
    return new Set(others.filter((it) => !isFavoured(it) && !sparesSeveral(it)).map(({ file }) => file.id));
  }

  private userCount({ target }: Pick<Ranked, 'target'>): number {
    return isBuildTarget(target) ? (this.referrer.graph?.directUsersOf(target).length ?? 0) : 0;
  }

  private sorted<T extends Ranked>(offers: T[]): T[] {
    if (offers.length < 2) return offers;
    const twins = this.staticTwinsOf(offers);
    const keyed = offers.map((offer) => ({ offer, key: [...offer.merits, ...this.tieBreakers(offer, twins)] }));
    return keyed.sort((a, b) => compareNumbers(a.key, b.key)).map(({ offer }) => offer);
  }

  /** The archives that `-l` passes over for the shared library beside them, in a link that is known to be dynamic. */
  private staticTwinsOf(offers: Ranked[]): Set<string> {
    const { file, intoSharedLibrary } = this.referrer;
    const isDynamic = intoSharedLibrary || (file !== null && isLinked(file));
    const shared = isDynamic ? offers.filter((offer) => isLinked(offer.file)) : [];
    return new Set(shared.map(({ candidate }) => candidate.path.replace(/(?:-[\d.]+)?\.so[\d.]*$/, '.a')));
  }

  private tieBreakers({ candidate, file, definition, target }: Ranked, staticTwins: Set<string>): number[] {
    const { isSystem, path, position } = candidate;
    return [
      Number(definition.needsFixedAddress),
      -(this.coverage.get(file.id) ?? 0),
      -this.userCount({ target }),
      Number(isSystem && catalogOf(this.run).linkName(path) === null),
      Number(file.kind === 'archive' && staticTwins.has(path)),
      position,
    ];
  }
}
