import { basename } from 'node:path';
import type { Finding, NearMiss, SymbolName } from '../model/report';
import { groupBy, unique, uniqueBy } from '../support/collections';
import { versionedName } from '../support/symbol-versions';
import type { Display } from './display';
import { plain } from './escape';
import { keyOf, type Group } from './problems';

const NEAR_MISSES = 2;

/** One group for each symbol, whatever the files and GPU architectures that lack it. */
export function bySymbol(findings: readonly Finding[]): Group[] {
  const key = ({ symbol, message }: Finding): string => (symbol ? versionedName(symbol) : message);
  return [...groupBy(findings, key).values()] as Group[];
}

export function devicesOf(findings: readonly Finding[]): string[] {
  return unique(findings.map(({ device }) => device))
    .filter((it) => it !== null)
    .sort();
}

/** What the heading above a list of symbols has said already. */
export interface Context {
  holders: readonly string[];
  devices: readonly string[];
}

/** A symbol, who uses it, and the definitions that it nearly matches. */
export function symbolLines(findings: Group, context: Context, display: Display): string[] {
  const [{ symbol, message, nearMisses, cause }] = findings;
  if (symbol === null) return [display.prose(message)];
  const notes = [usersOf(findings, context, display), onlyOn(findings, context), definedIn(findings[0], display)];
  const aside = display.paint('dim', notes.map((note) => note && `  ${note}`).join(''));
  const others = nearMisses.filter((miss) => !isSame(miss.symbol, symbol));
  if (others.length === 0) return [display.symbol(symbol, cause === 'abi-mismatch') + aside];

  const misses = uniqueBy(others, (miss) => keyOf(miss.symbol.demangled, miss.symbol.version));
  const readAlike = misses.some((miss) => display.symbol(miss.symbol, true) === display.symbol(symbol, true));
  const spell = (name: SymbolName): string =>
    display.symbol(name, true) + (readAlike && name.name !== name.demangled ? ` [${plain(name.name)}]` : '');
  const found = (miss: NearMiss): string =>
    `found   ${spell(miss.symbol)}  ${display.paint('dim', `in ${display.place(miss)}`)}`;
  // A class's other members show where the definition belongs; none of them is the one that was meant.
  if (cause === 'missing-definition' || cause === 'missing-key-function') return [display.symbol(symbol) + aside];
  return [`wanted  ${spell(symbol)}${aside}`, ...display.some(misses, NEAR_MISSES, found)];
}

function isSame(a: SymbolName, b: SymbolName): boolean {
  return a.name === b.name && a.version === b.version;
}

function usersOf(findings: Group, { holders }: Context, display: Display): string {
  const users = findings
    .flatMap(({ referencedBy }) => referencedBy)
    .map((reference) => {
      const place =
        holders.length > 1
          ? display.place({ ...reference, path: basename(reference.path) })
          : plain(reference.member ?? '');
      const line = reference.source && `${display.path(reference.source.file)}:${reference.source.line}`;
      const user = [display.name(reference.function ?? ''), place].filter(Boolean).join(' in ');
      return [user, line].filter(Boolean).join(' at ');
    });
  const named = unique(users).filter(Boolean);
  return named.length === 0 ? '' : `used by ${display.list(named, String, 1)}`;
}

function onlyOn(findings: Group, context: Context): string {
  const devices = devicesOf(findings);
  return devices.length < context.devices.length ? `on ${plain(devices.join(', '))}` : '';
}

/** Where the very name is defined, unless the advice has told. It tells of the best provider, but not of all. */
function definedIn({ symbol, nearMisses, providers, advice }: Finding, display: Display): string {
  const isNews = ({ path, member }: NearMiss): boolean => member !== null || !advice?.includes(basename(path));
  const misses = nearMisses.filter((miss) => symbol !== null && isSame(miss.symbol, symbol) && isNews(miss));
  const places = unique([...(display.verbose ? providers : []), ...misses].map((place) => display.place(place)));
  return places.length === 0 ? '' : `defined in ${display.list(places, String, 1)}`;
}
