/** Reads the cause from the name itself, by the tables of `known-names.ts`. */
import type { KnownCause } from '../../model/unresolved';
import type { Referrer } from '../referrer';
import { because, fileName, type Detector, type Evidence } from './evidence';
import { KNOWN_NAMES, STANDARD_ALIASES, VERSION_OWNERS, type KnownName } from './known-names';
import { withoutAbiMarks } from './spelling';

export function knownNameOf(demangled: string): KnownName | undefined {
  return KNOWN_NAMES.find(({ name }) => name.test(demangled));
}

const SWITCHES = KNOWN_NAMES.filter(({ counterpart }) => counterpart !== undefined);

export function counterpartOf(demangled: string): string | undefined {
  return SWITCHES.find(({ name }) => name.test(demangled))?.counterpart;
}

/** A name that dates the C or C++ runtime, or shows how its library was configured. */
export const knownMismatch: Detector = (evidence) => {
  const row = knownNameOf(evidence.symbol.demangled);
  if (!row || row.cause === 'generator-not-run' || evidence.referrer.libc === 'musl') return null;
  return because(row.cause, row.advice, counterpartsOf(evidence, row));
};

/** Whether the name is better explained than by a library that defines it, and that the project has never used. */
export function isBeyondProviders(evidence: Evidence): boolean {
  const row = knownNameOf(evidence.symbol.demangled);
  return row !== undefined && (row.overrulesProviders ?? counterpartsOf(evidence, row).length > 0);
}

function counterpartsOf({ lookalikes }: Evidence, { counterpart }: KnownName): Evidence['lookalikes'] {
  return lookalikes.filter(({ symbol }) => symbol.demangled === counterpart);
}

export const standardMismatch: Detector = ({ symbol, lookalikes }) => {
  const { own, standard } = STANDARD_ALIASES;
  const neutral = (text: string): string => withoutAbiMarks(text.replace(own, '$1').replace(standard, '$1$2'));
  const isOwn = (text: string): boolean => text.search(own) >= 0;
  const text = symbol.demangled;
  const misses = lookalikes.filter(
    ({ symbol: { demangled } }) => isOwn(demangled) !== isOwn(text) && neutral(demangled) === neutral(text),
  );
  if (!misses[0]) return null;
  const [theirs, ours] = isOwn(text)
    ? ['C++17 or later', 'an earlier standard']
    : ['a standard before C++17', 'a later one'];
  const advice = `${fileName(misses[0])} is compiled for ${theirs}, and its user for ${ours}. From C++17 on, Abseil's string_view, optional, variant and any are the standard's. Build both with the same -std (in CMake, CMAKE_CXX_STANDARD).`;
  return because('abi-mismatch', advice, misses);
};

export const generatorNotRun: Detector = (evidence) => {
  const own = knownNameOf(evidence.symbol.demangled);
  const row = own ?? KNOWN_NAMES.find((it) => sharesClass(evidence, it));
  if (row?.cause !== 'generator-not-run') return null;
  // The generator's output may lie in an unbuilt target, or in a file that cannot be linked.
  const { unbuilt = [], choice, wanted } = evidence;
  return unbuilt.length + choice.refused.length > 0 || wanted.fallbackAdvice
    ? null
    : because(row.cause, row.advice, []);
};

function sharesClass({ outline: { path, special }, referrer }: Evidence, { name, telltale }: KnownName): boolean {
  if (telltale === undefined) return false;
  const member = [...(special === null ? path.slice(0, -1) : path), telltale].join('::');
  return missingPaths(referrer).has(member) && [member, `${member}()`].some((it) => name.test(it));
}

const pathsByReferrer = new WeakMap<Referrer, Set<string>>();

/** The qualified names of all that a file lacks, without their parameters. Those of templates are of no use here. */
function missingPaths(referrer: Referrer): Set<string> {
  const paths = pathsByReferrer.get(referrer) ?? new Set(referrer.symbols.map(({ name }) => qualifiedName(name)));
  pathsByReferrer.set(referrer, paths);
  return paths;
}

/** A nested name is mangled as its parts, each after its length. */
function qualifiedName(name: string): string {
  let at = /^_ZNK?/.exec(name)?.[0].length;
  if (at === undefined) return name.replace(/\(.*/s, '');
  const parts: string[] = [];
  for (let length; (length = /^[1-9]\d*/.exec(name.slice(at, at + 8))?.[0]); at += length.length + Number(length))
    parts.push(name.slice(at + length.length, at + length.length + Number(length)));
  return parts.join('::');
}

/** Where the files are not on this machine, a symbol's version is all that tells its library. */
export function libraryByVersion({ symbol: { version }, referrer }: Evidence): KnownCause | null {
  const [pattern, name] = VERSION_OWNERS.find(([start]) => start.test(version ?? '')) ?? [];
  if (version === null || referrer.file !== null || pattern === undefined || name === undefined) return null;
  const library = (pattern.exec(version)?.[0] ?? '').replace(pattern, name);
  const advice = `Its version, ${version}, belongs to ${library}. The copy that was linked or loaded is older than the one that it was built against, or another build; or the link lacks it.`;
  return because('version-mismatch', advice, []);
}
