/** Gathers the evidence on each missing symbol, and lets the stronger kinds overrule the weaker. */
import type { SymbolName } from '../model/report';
import type { UnresolvedSymbol } from '../model/unresolved';
import { outlines, symbolNames } from '../native/names';
import type { Run } from '../run';
import { concatenated, memo } from '../support/collections';
import { isBuildTarget, type BuildTarget } from '../targets/build-system';
import type { TargetGraph } from '../targets/graph';
import { catalogOf } from './catalog';
import { overrulesProvider } from './causes';
import type { Evidence } from './causes/evidence';
import { counterpartOf } from './causes/known-name';
import type { Offers, Wanted } from './offers';
import { isOwn, ownProviderTest, Ranking, type Choice } from './ranking';
import type { Referrer } from './referrer';
import { findLookalikes } from './lookalikes';
import { isFromSibling } from './siblings';
import { UnbuiltTargets } from './unbuilt';
import { usersIn, type User } from './users';

/** One missing symbol of one file. */
export interface Case {
  ranking: Ranking;
  wanted: UnresolvedSymbol;
  symbol: SymbolName;
  choice: Choice;
  users(): User[];
  /** For a symbol that the project's built files do not provide. */
  evidence?: Pick<Evidence, 'outline' | 'lookalikes' | 'unbuilt'>;
}

export const NO_CHOICE: Choice = { usable: [], refused: [] };

export async function gatherCases(run: Run, offers: Offers, referrers: Referrer[]): Promise<Case[]> {
  const open = (referrer: Referrer): UnresolvedSymbol[] => referrer.symbols.filter((it) => isOpen(run, referrer, it));
  await searchFor(
    run,
    offers,
    referrers.map((referrer) => [referrer, open(referrer)]),
  );
  const ranked = toCases(run, offers, referrers);
  return withoutOverruled(run, withUnbuilt(run, offers, ranked));
}

/** Looks beyond a referrer's build tree only for the names that the tree does not provide. */
export async function searchFor(run: Run, offers: Offers, sought: [Referrer, Wanted[]][]): Promise<void> {
  const inTrees = sought.filter(([{ tree }]) => tree !== null);
  const byIndex = sought.every(([{ rule }]) => rule === 'undeclared-dependency');
  await offers.searchBuildTrees(concatenated(inTrees.map(([, names]) => names)), { byIndex });
  const rest = sought.flatMap(([referrer, names]) => {
    if (referrer.tree === null || names.length === 0) return names;
    const hasOwnProvider = ownProviderTest(run, referrer);
    return names.filter((name) => !hasOwnProvider(name, offers.of(name)));
  });
  await offers.searchEverywhere(rest);
}

/** Whether providers are looked for. The system's own files have no siblings in the project. */
function isOpen(run: Run, { holder }: Referrer, { known }: UnresolvedSymbol): boolean {
  return !known || (known.suspects !== undefined && !catalogOf(run).isSystem(holder));
}

function toCases(run: Run, offers: Offers, referrers: Referrer[]): Case[] {
  // A log gives only demangled text, but a definition that matches it tells the mangled name.
  const spelling = (wanted: Wanted): string =>
    wanted.demangledOnly ? (offers.of(wanted)[0]?.definition.name ?? wanted.name) : wanted.name;
  const nameOf = symbolNames(run.session, concatenated(referrers.map(({ symbols }) => symbols.map(spelling))));
  const casesOf = (referrer: Referrer): Case[] => {
    const ranking = new Ranking(run, offers, referrer);
    const usersOf = usersIn(run, referrer);
    return referrer.symbols.map((given): Case => {
      const symbol = nameOf(spelling(given), given.version);
      const users = (): User[] => usersOf(given);
      const choice = isOpen(run, referrer, given) ? ranking.choiceFor(given) : NO_CHOICE;
      if (given.known && !isFromSibling(run, given.known.suspects ?? [], offers.of(given), choice.usable))
        return { ranking, wanted: given, symbol, choice: NO_CHOICE, users };
      return { ranking, wanted: given.known ? { ...given, known: undefined } : given, symbol, choice, users };
    });
  };
  return concatenated(referrers.map(casesOf));
}

/** A target of the project comes before any library from outside, and before a twin of it, even if it is not built. */
function withUnbuilt(run: Run, offers: Offers, cases: Case[]): Case[] {
  const byGraph = new Map<TargetGraph, UnbuiltTargets>();
  const unbuiltOf = ({
    ranking: {
      referrer: { graph },
    },
  }: Case): UnbuiltTargets | null => {
    const targets = graph && memo(byGraph, graph, () => new UnbuiltTargets(graph));
    return targets?.isEmpty ? null : targets;
  };
  const twinsOf = (it: Case): BuildTarget[] => {
    const provider = it.choice.usable[0]?.target ?? null;
    const user = it.ranking.referrer.target;
    return isBuildTarget(provider) && isBuildTarget(user) ? (unbuiltOf(it)?.betterTwinsOf(provider, user) ?? []) : [];
  };
  const hasOwnProvider = ({ choice: { usable } }: Case): boolean => usable[0] !== undefined && isOwn(usable[0]);
  const isOpen = (it: Case): boolean => !it.wanted.known && (!hasOwnProvider(it) || twinsOf(it).length > 0);
  const outlineOf = outlines(
    run.session,
    cases.filter(isOpen).map(({ symbol }) => symbol.demangled),
  );
  return cases.map((it) => {
    if (!isOpen(it)) return it;
    const outline = outlineOf(it.symbol.demangled);
    const among = hasOwnProvider(it) ? twinsOf(it) : undefined;
    const unbuilt =
      unbuiltOf(it)?.candidatesFor({ outline, offers: offers.of(it.wanted), users: it.users() }, among) ?? [];
    const isOverruled = unbuilt[0]?.isLikely && it.choice.usable[0]?.origin !== 'link-line';
    return { ...(isOverruled ? withoutProviders(it) : it), evidence: { outline, lookalikes: [], unbuilt } };
  });
}

/** A near miss in a library of the link is likelier than a library that the project has never used. */
async function withoutOverruled(run: Run, cases: Case[]): Promise<Case[]> {
  const isDoubtful = ({ ranking, symbol, choice }: Case): boolean => {
    const origin = choice.usable[0]?.origin;
    const isOutside = origin === 'found' || origin === 'system';
    return (
      (isOutside || (origin !== undefined && hasCounterpart(symbol))) &&
      !catalogOf(run).isSystem(ranking.referrer.holder)
    );
  };
  const overruledAmong = async (all: Case[], where: 'namesakes-in-link' | 'in-link'): Promise<Case[]> => {
    const lookalikesOf = await findLookalikes(run, all.map(soughtIn), where);
    return all.filter((it) => {
      const lookalikes = lookalikesOf(it.ranking.referrer, it.symbol).filter(({ inScope }) => inScope);
      return overrulesProvider({ ...evidenceOf(run, it), lookalikes });
    });
  };
  // Only a namesake overrules. The rest of its scope, which may be thousands of names, can only speak against it.
  const doubtful = cases.filter((it) => it.evidence && isDoubtful(it));
  const overruled = new Set(await overruledAmong(await overruledAmong(doubtful, 'namesakes-in-link'), 'in-link'));
  return cases.map((it) => (overruled.has(it) ? withoutProviders(it) : it));
}

/** Adds the evidence on the symbols that nothing provides. */
export async function withLookalikes(run: Run, cases: Case[]): Promise<Case[]> {
  const isOpen = ({ wanted, choice, evidence }: Case): boolean =>
    !wanted.known && choice.usable.length === 0 && !evidence?.unbuilt?.[0]?.isLikely;
  const lookalikesOf = await findLookalikes(run, cases.filter(isOpen).map(soughtIn), 'everywhere');
  return cases.map((it) =>
    it.evidence && isOpen(it)
      ? { ...it, evidence: { ...it.evidence, lookalikes: lookalikesOf(it.ranking.referrer, it.symbol) } }
      : it,
  );
}

/** Such a name tells how a library was configured, so a second library that has it is no fix, not even the project's. */
function hasCounterpart({ demangled }: SymbolName): boolean {
  return counterpartOf(demangled) !== undefined;
}

function soughtIn({ ranking, symbol }: Case): [Referrer, SymbolName] {
  return [ranking.referrer, symbol];
}

function withoutProviders(it: Case): Case {
  return { ...it, choice: { usable: [], refused: it.choice.refused.filter(({ candidate }) => !candidate.isSystem) } };
}

/** A symbol that one of the project's libraries provides needs no more than its name. */
export function evidenceOf({ targets }: Run, { ranking, wanted, symbol, choice, evidence }: Case): Evidence {
  const text = symbol.demangled;
  const {
    outline = { special: null, path: [text], qualified: text, parameters: null },
    lookalikes = [],
    unbuilt,
  } = evidence ?? {};
  return { targets, referrer: ranking.referrer, wanted, symbol, choice, outline, lookalikes, unbuilt };
}
