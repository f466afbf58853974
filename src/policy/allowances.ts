import { basename } from 'node:path';
import { excusing, holdersOf, type Fault } from '../model/fault';
import type { Allowance } from '../model/options';
import { newFault } from '../model/results';
import type { PlacedAllowance } from '../model/settings';
import { memo } from '../support/collections';
import { versionedName } from '../support/symbol-versions';
import { longestLiteral, nameGlob, pathGlob } from './globs';
import { LiteralIndex } from './literal-index';

type Test = (fault: Fault) => boolean;

/** Gives what is left of a fault: itself, fewer of the files that it breaks, or null. */
type Excuse = (fault: Fault) => Fault | null;

export interface Suppression {
  kept: Fault[];
  /** An `unused-suppression` for each allowance or entry that matched nothing. */
  unused: Fault[];
}

interface Compiled {
  placed: PlacedAllowance;
  excuse: Excuse;
  isUsed: boolean;
}

export function applyAllowances(faults: Fault[], allowances: PlacedAllowance[]): Suppression {
  if (allowances.length === 0) return { kept: faults, unused: [] };
  const all = allowances.map((placed): Compiled => ({ placed, excuse: excuseOf(placed), isUsed: false }));
  const candidatesFor = indexOf(all);
  const kept = faults.flatMap((fault) => {
    let left: Fault | null = fault;
    for (const allowance of candidatesFor(fault)) {
      // Every allowance that matches counts as used, not only the first.
      if (!allowance.isUsed) allowance.isUsed = allowance.excuse(fault) !== fault;
      if (allowance.isUsed && left) left = allowance.excuse(left);
    }
    return left ?? [];
  });
  return { kept, unused: all.filter(({ isUsed }) => !isUsed).map(({ placed }) => unusedFinding(placed)) };
}

/** Narrows the allowances to those that may match a fault: by a piece of its names, or else by its rule and files. */
function indexOf(all: Compiled[]): (fault: Fault) => Compiled[] {
  const named = new LiteralIndex<Compiled>();
  const nameless: Compiled[] = [];
  for (const compiled of all) {
    const { allowance } = compiled.placed;
    const glob = typeof allowance === 'string' ? allowance : (allowance.symbol ?? allowance.library);
    if (glob === undefined) nameless.push(compiled);
    else named.add(longestLiteral(glob), compiled);
  }
  const byPlace = new Map<Fault['alsoBreaks'], Map<string, Compiled[]>>();
  return (fault) => {
    const { rule, artifact, alsoBreaks, symbol, library } = fault;
    const names = symbol ? [versionedName(symbol)] : [];
    if (symbol && symbol.demangled !== symbol.name) names.push(symbol.demangled);
    const places = memo(byPlace, alsoBreaks, () => new Map<string, Compiled[]>());
    const here = memo(places, [rule, artifact, ...holdersOf(fault)].join('\0'), () =>
      nameless.filter(({ excuse }) => excuse(fault) !== fault),
    );
    return [...named.within(library === null ? names : [...names, library]), ...here];
  };
}

function excuseOf({ allowance, directory }: PlacedAllowance): Excuse {
  const matches = testOf(allowance);
  const glob = typeof allowance === 'string' ? undefined : allowance.artifact;
  const excuse = glob === undefined ? () => null : artifactExcuse(glob, directory);
  return (fault) => (matches(fault) ? excuse(fault) : fault);
}

function testOf(allowance: string | Allowance): Test {
  if (typeof allowance === 'string') {
    const [bySymbol, byLibrary] = [symbolTest(allowance), libraryTest(allowance)];
    return (fault) => bySymbol(fault) || byLibrary(fault);
  }
  const { rule, symbol, library } = allowance;
  const tests: Test[] = [];
  if (rule !== undefined) tests.push((fault) => fault.rule === rule);
  if (library !== undefined) tests.push(libraryTest(library));
  if (symbol !== undefined) tests.push(symbolTest(symbol));
  return (fault) => tests.every((test) => test(fault));
}

function symbolTest(glob: string): Test {
  const matches = nameGlob(glob);
  return ({ symbol }) =>
    symbol !== null &&
    (matches(symbol.name) ||
      (symbol.demangled !== symbol.name && matches(symbol.demangled)) ||
      (symbol.version !== null && glob.includes('@') && matches(versionedName(symbol))));
}

function libraryTest(glob: string): Test {
  const matches = nameGlob(glob);
  return ({ library }) => library !== null && (matches(library) || matches(basename(library)));
}

/** An allowance for the library that holds a fault covers all the files that load it. */
function artifactExcuse(glob: string, directory: string): Excuse {
  const matches = pathGlob(glob, directory);
  const known = new Map<string, boolean>();
  const covers = (path: string): boolean => memo(known, path, () => matches(path));
  const excuse = excusing(covers);
  return (fault) =>
    fault.referencedBy.length > 0 && fault.referencedBy.every(({ path }) => covers(path)) ? null : excuse(fault);
}

function unusedFinding({ allowance, directory, file }: PlacedAllowance): Fault {
  const subject =
    typeof allowance === 'string'
      ? allowance
      : (['rule', 'symbol', 'library', 'artifact'] as const)
          .flatMap((key) => (allowance[key] === undefined ? [] : `${key} ${allowance[key]}`))
          .join(', ');
  return newFault('unused-suppression', file ?? directory, `the allowance for ${subject} matched nothing`, {
    subject,
    advice: 'An allowance that matches nothing is mended or misspelt: remove it or correct it.',
  });
}
