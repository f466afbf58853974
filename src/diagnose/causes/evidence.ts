import { basename } from 'node:path';
import type { NearMiss, SymbolName } from '../../model/report';
import type { Cause } from '../../model/rules';
import type { KnownCause, UnresolvedSymbol } from '../../model/unresolved';
import type { Outline } from '../../native/names';
import { uniqueBy } from '../../support/collections';
import type { Targets } from '../../targets/types';
import type { Choice, Ranked } from '../ranking';
import type { Lookalike } from '../lookalikes';
import type { Referrer } from '../referrer';
import type { Unbuilt } from '../unbuilt';
import type { Objection } from '../usability';

/** All that is known about one missing symbol of one file. */
export interface Evidence {
  targets: Targets;
  referrer: Referrer;
  wanted: UnresolvedSymbol;
  symbol: SymbolName;
  outline: Outline;
  choice: Choice;
  /** Empty where there is a usable provider. */
  lookalikes: Lookalike[];
  /** The targets that may define it once they are built. */
  unbuilt?: Unbuilt[];
}

/** Null unless the evidence shows its cause: a wrong explanation is worse than none. */
export type Detector = (evidence: Evidence) => KnownCause | null;

const MAX_NEAR_MISSES = 5;

/** Advice speaks of files and never of the symbol, so that the symbols with one root cause share it. */
export function because(cause: Cause, advice: string, misses: NearMiss[]): KnownCause {
  if (misses.length === 0) return { cause, advice, nearMisses: [] };
  const distinct = uniqueBy(misses, ({ path, member, symbol }) =>
    [path, member, symbol.name, symbol.version].join('\0'),
  );
  const nearMisses = distinct.slice(0, MAX_NEAR_MISSES).map(({ path, member, symbol }) => ({ path, member, symbol }));
  return { cause, advice, nearMisses };
}

/** The definitions of the same name that another file could link to, were the name spelt as it wants. */
export function linkableOfSameName({ lookalikes }: Evidence): Lookalike[] {
  return lookalikes.filter((it) => it.resemblance === 'same-name' && it.visibility !== 'local');
}

export function inSameScope({ lookalikes }: Evidence): Lookalike[] {
  return lookalikes.filter((it) => it.resemblance === 'same-scope');
}

/** The exact definitions that were refused as providers for this reason. */
export function refused({ choice, symbol }: Evidence, reason: Objection): NearMiss[] {
  const offers = choice.refused.filter((offer) => offer.objection === reason);
  return offers.map(({ candidate: { path }, definition: { member, version } }) => ({
    path,
    member,
    symbol: { ...symbol, version },
  }));
}

export function describeProvider({ target, candidate }: Ranked): string {
  return target ? `target ${target.name} (${candidate.path})` : candidate.path;
}

export function fileName({ path }: NearMiss): string {
  return basename(path);
}

/** Whether the name, or a class that it lies in, has template arguments. */
export function isTemplate({ qualified }: Outline): boolean {
  return qualified.replace(/operator(?:<=>|<<?=?)/, '').includes('<');
}

export function isCName({ symbol, outline }: Pick<Lookalike, 'symbol' | 'outline'>): boolean {
  return (
    !symbol.name.startsWith('_Z') &&
    outline.path.length === 1 &&
    outline.parameters === null &&
    outline.special === null
  );
}
