import { basename, dirname } from 'node:path';
import { symbolNames } from '../native/names';
import type { Run } from '../run';
import { concatenated, groupBy, unique, uniqueBy } from '../support/collections';
import { versionedName } from '../support/symbol-versions';
import { listOf } from '../support/words';
import { isBuildTarget, isLinkedTarget, type BuildTarget } from '../targets/build-system';
import type { Addition } from '../targets/types';
import { searchFor, type Case } from './cases';
import { catalogOf } from './catalog';
import { Draft } from './draft';
import type { Offers } from './offers';
import type { Ranked } from './ranking';
import { linkLineOf, type Referrer } from './referrer';
import { isStub } from './usability';

/** Each round follows one more link in a chain of archives. Real chains have a few dozen. */
export const MAX_ROUNDS = 256;

/** Runtimes that a compiler flag brings, together with whatever else they need. */
const DRIVER_FLAGS: Record<string, string> = {
  gomp: '-fopenmp',
  asan: '-fsanitize=address',
  tsan: '-fsanitize=thread',
  ubsan: '-fsanitize=undefined',
  gcov: '--coverage',
};

/** The libraries that would mend one file. */
export interface Remedy {
  referrer: Referrer;
  /** The fewest, in link order, with all that they need in turn. */
  libraries: Addition[];
  /** The names that they mend. */
  symbols: string[];
  needs: SymbolNeed[];
  /** What they leave undefined, and which of them should be installed otherwise. */
  note: string | null;
  /** What a command line needs besides. */
  noteOnFlags: string | null;
}

/** A missing symbol, whose code uses it, and the library that it is to come from. */
export interface SymbolNeed {
  symbol: string;
  users: BuildTarget[];
  library: Addition;
  /** The project's other targets that define it. */
  alternatives: BuildTarget[];
}

/** A dependency that breaks many artifacts still gets one remedy. The needs of all added members are searched for together. */
export async function findRemedies(run: Run, offers: Offers, cases: Case[]): Promise<Remedy[]> {
  const curable = cases.filter(({ choice }) => choice.usable[0]?.cycle === null);
  const drafts = [...groupBy(curable, ({ ranking: { referrer } }) => referrer.file ?? referrer.holder).values()].map(
    (same) => {
      const { ranking } =
        same.find(({ ranking: { referrer } }) => referrer.artifact === referrer.holder) ?? (same[0] as Case);
      const own = uniqueBy(same, ({ symbol }) => versionedName(symbol));
      return {
        own,
        draft: new Draft(
          run,
          ranking,
          own.map(({ wanted }) => wanted),
        ),
      };
    },
  );
  let open = drafts.map(({ draft }) => draft);
  for (let round = 0; round < MAX_ROUNDS && open.length > 0; round++) {
    const needs = open.map((draft) => draft.advance());
    await searchFor(
      run,
      offers,
      open.map(({ ranking }, index) => [ranking.referrer, needs[index] ?? []]),
    );
    open = open.filter((_, index) => needs[index] !== null);
    await run.session.pause();
  }
  return drafts.filter(({ draft }) => draft.plan.order.length > 0).map(({ draft, own }) => toRemedy(run, draft, own));
}

/** How a command line names a library. */
export function flagFor(run: Run, path: string): string {
  const name = catalogOf(run).linkName(path);
  if (name === null) return catalogOf(run).sonamePath(path) ?? path;
  return Object.hasOwn(DRIVER_FLAGS, name) ? (DRIVER_FLAGS[name] ?? path) : `-l${name}`;
}

function toRemedy(run: Run, draft: Draft, cases: Case[]): Remedy {
  const { referrer } = draft.ranking;
  const offers = draft.plan.order.flatMap((path) => draft.chosen.get(path) ?? []);
  const chosen = offers.map(({ candidate: { path }, target }): Addition => ({
    path,
    target,
    flag: flagFor(run, path),
  }));
  const libraries = draft.isLinked ? chosen : withDeclared(run, referrer, chosen);
  const byPath = new Map(libraries.map((library) => [library.path, library]));
  const needOf = ({ wanted, choice, users }: Case): SymbolNeed | null => {
    const library = draft
      .optionsFor(wanted)
      .map(({ candidate }) => byPath.get(candidate.path))
      .find(Boolean);
    if (!library) return null;
    const others = choice.usable.filter(
      (it) => it.origin === 'own' && it.cycle === null && it.target !== library.target,
    );
    const alternatives = others.map(({ target }) => target).filter(isBuildTarget);
    return { symbol: wanted.name, users: unique(users().map(({ target }) => target)), library, alternatives };
  };
  const needs = referrer.graph ? cases.map(needOf).filter((it) => it !== null) : [];
  const symbols = draft.mended.map(({ name }) => name);
  const note = [noteOnLeftovers(run, draft), noteOnRuntimeOnly(run, chosen)].filter(Boolean).join(' ') || null;
  return { referrer, libraries, symbols, needs, note, noteOnFlags: noteOnRunPath(offers) };
}

/** Adds what the chosen targets declare and the referrer does not, each before what it declares in turn. */
function withDeclared(run: Run, { graph, inLink }: Referrer, chosen: Addition[]): Addition[] {
  if (!graph) return chosen;
  const own = chosen
    .map(({ target }) => target)
    .filter(isBuildTarget)
    .filter((it) => !isLinkedTarget(it));
  const declared = concatenated(own.map((target) => linkLineOf(run, graph, target)));
  const more = uniqueBy(
    declared.filter(({ file }) => !inLink.has(file.id)),
    ({ file }) => file,
  );
  const all = [
    ...chosen,
    ...more.map(({ path }) => ({ path, target: run.targets.targetOf(path), flag: flagFor(run, path) })),
  ];
  const depth = ({ target }: Addition): number => (isBuildTarget(target) ? graph.closureOf(target).size : 0);
  return uniqueBy(all, ({ path }) => path).sort((a, b) => depth(b) - depth(a));
}

function noteOnLeftovers(run: Run, { plan: { unmet } }: Draft): string | null {
  if (unmet.length === 0) return null;
  const nameOf = symbolNames(
    run.session,
    unmet.map((need) => need.name),
  );
  const names = uniqueBy(unmet, (need) => need.name).map((need) => nameOf(need.name, need.version).demangled);
  const users = unique(unmet.map((need) => basename(need.neededBy)));
  return `This is not enough: what it takes from ${listOf(users, 3)} needs ${listOf(names, 3)}, for which no provider was found.`;
}

function noteOnRuntimeOnly(run: Run, libraries: Addition[]): string | null {
  const names = libraries.flatMap(({ path }) => catalogOf(run).sonamePath(path) ?? []).map((path) => basename(path));
  return names.length === 0
    ? null
    : `No -l name leads to ${listOf(names)} here, so this gives a path. For a fix that other machines can use, install the development files and check again.`;
}

function noteOnRunPath(offers: Ranked[]): string | null {
  const shared = offers.filter(
    ({ file, candidate }) => file.kind === 'shared-library' && !candidate.isSystem && !isStub(candidate.path),
  );
  const directories = unique(shared.map((offer) => dirname(offer.candidate.path)));
  return directories.length === 0
    ? null
    : `To load, it also needs a run path (-Wl,-rpath) that leads to ${listOf(directories)}.`;
}
