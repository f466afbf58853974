import type { Fault } from '../model/fault';
import type { Fix, Provider, SymbolName } from '../model/report';
import { newFault } from '../model/results';
import type { KnownCause, Unresolved } from '../model/unresolved';
import type { Run } from '../run';
import { append, concatenated, groupBy, memo, unique } from '../support/collections';
import { versionedName } from '../support/symbol-versions';
import { evidenceOf, gatherCases, withLookalikes, type Case } from './cases';
import { catalogOf } from './catalog';
import { explainSymbol } from './causes';
import { Offers } from './offers';
import { compareNumbers, MAX_PROVIDERS, type Choice } from './ranking';
import { toReferrers, type Referrer } from './referrer';
import { findRemedies, type Remedy } from './remedies';
import { adviceOnStale, staleFault, staleParts } from './stale';

export { catalogOf } from './catalog';
export { withAdviceOnMissingLibraries } from './missing-libraries';

export interface Diagnosis {
  faults: Fault[];
  fixes: Fix[];
}

/** Finds the cause and the providers of each unresolved symbol, and for each file the libraries that would mend it. */
export async function diagnose(run: Run, unresolved: Unresolved[]): Promise<{ faults: Fault[]; remedies: Remedy[] }> {
  if (unresolved.length === 0) return { faults: [], remedies: [] };
  const referrers = toReferrers(run, unresolved);
  const catalog = catalogOf(run);
  for (const path of unique(referrers.flatMap((it) => [it.artifact, it.holder]))) catalog.addSurroundings(path);
  for (const referrer of referrers) catalog.addPackagesOf(referrer);
  const offers = new Offers(run);
  const ranked = await gatherCases(run, offers, referrers);
  const [cases, remedies] = await Promise.all([withLookalikes(run, ranked), findRemedies(run, offers, ranked)]);
  return { faults: withPackages(run, explainAll(run, inAgreementWith(remedies, cases))), remedies };
}

/** Among providers of equal merit, the one that the fix adds comes first, so that a report names one library. */
function inAgreementWith(remedies: Remedy[], cases: Case[]): Case[] {
  const added = new Map(remedies.map((it) => [it.referrer.holder, new Set(it.libraries.map(({ path }) => path))]));
  return cases.map((it) => {
    const { usable } = it.choice;
    const chosen = usable.find(({ candidate }) => added.get(it.ranking.referrer.holder)?.has(candidate.path));
    if (!chosen || chosen === usable[0] || compareNumbers(chosen.merits, usable[0]?.merits ?? []) !== 0) return it;
    return { ...it, choice: { ...it.choice, usable: unique([chosen, ...usable]) } };
  });
}

function explainAll(run: Run, cases: Case[]): Fault[] {
  const byFiles = new Map<string, Map<string, Fault>>();
  const ofStale = new Map<string, Fault>();
  for (const [{ referrer }, own] of groupBy(cases, (it) => it.ranking)) {
    const faults = memo(byFiles, `${referrer.artifact}\0${referrer.holder}`, () => new Map<string, Fault>());
    const stale = staleParts(run, referrer);
    for (const it of own) {
      const { wanted, symbol, choice } = it;
      const fault: Fault = memo(faults, versionedName(symbol), () =>
        toFault(run, referrer, symbol, wanted.known ?? explainSymbol(evidenceOf(run, it)), choice),
      );
      append(fault.referencedBy, wanted.referencedBy);
      fault.alsoBreaks = wanted.alsoBreaks;
      const culprit =
        stale.bySymbol.get(symbol.name) ?? (fault.providers.length === 0 && !wanted.known ? stale.all[0] : undefined);
      if (!culprit || fault.referencedBy.length > wanted.referencedBy.length) continue;
      fault.advice = `${adviceOnStale(culprit, stale.bySymbol.has(symbol.name))} ${fault.advice}`;
      memo(ofStale, culprit.object, () => staleFault(culprit));
    }
  }
  return concatenated([...byFiles.values(), ofStale].map((faults) => [...faults.values()]));
}

export function toFault(
  run: Run,
  referrer: Referrer,
  symbol: SymbolName,
  explanation: KnownCause,
  choice: Choice,
): Fault {
  const { cause, advice, library, candidates, nearMisses } = explanation;
  const stated = explanation.providers?.map((place) => ({ ...place, target: run.targets.targetOf(place.path) }));
  const places =
    stated ??
    choice.usable.map(({ candidate: { path }, definition: { member }, target }) => ({ path, member, target }));
  const providers = places
    .slice(0, MAX_PROVIDERS)
    .map(({ path, member, target }): Provider => ({ path, member, target: target?.name ?? null, package: null }));
  const name = symbol.version === null ? symbol.demangled : `${symbol.demangled}, version ${symbol.version}`;
  const message = referrer.rule ? `no declared dependency defines ${name}` : `undefined symbol ${name}`;
  const details = { symbol, cause, advice, library, candidates, nearMisses, providers };
  return newFault(referrer.rule ?? 'undefined-symbol', referrer.artifact, message, details);
}

/** Names the Debian package of each provider that is the system's. */
export function withPackages(run: Run, faults: Fault[]): Fault[] {
  const providers = concatenated(faults.map((fault) => fault.providers));
  const paths = unique(providers.map((provider) => provider.path)).filter((path) => catalogOf(run).isSystem(path));
  if (paths.length === 0 || run.settings.sysroot !== null) return faults;
  const packages = run.targets.packagesOf(paths);
  const named = (provider: Provider): Provider => ({ ...provider, package: packages.get(provider.path) ?? null });
  return faults.map((fault) =>
    fault.providers.some(({ path }) => packages.has(path))
      ? { ...fault, providers: fault.providers.map(named) }
      : fault,
  );
}
