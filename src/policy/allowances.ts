import { basename } from 'node:path';
import type { Finding } from '../model/report';
import { newFinding } from '../model/results';
import type { PlacedAllowance } from '../model/settings';
import { memo } from '../support/collections';
import { nameGlob, pathGlob } from './globs';

type Test = (finding: Finding) => boolean;

export interface Suppression {
  kept: Finding[];
  /** An `unused-suppression` finding for each allowance or entry that matched nothing. */
  unused: Finding[];
}

export function applyAllowances(findings: Finding[], allowances: PlacedAllowance[]): Suppression {
  if (allowances.length === 0) return { kept: findings, unused: [] };
  const tests = allowances.map((placed) => ({ placed, matches: testOf(placed), used: false }));
  const kept = findings.filter((finding) => {
    let allowed = false;
    // Every allowance that matches counts as used, not only the first.
    for (const test of tests) if (!(allowed && test.used) && test.matches(finding)) allowed = test.used = true;
    return !allowed;
  });
  return { kept, unused: tests.filter(({ used }) => !used).map(({ placed }) => unusedFinding(placed)) };
}

function testOf({ allowance, directory }: PlacedAllowance): Test {
  if (typeof allowance === 'string') {
    const [bySymbol, byLibrary] = [symbolTest(allowance), libraryTest(allowance)];
    return (finding) => bySymbol(finding) || byLibrary(finding);
  }
  const { rule, symbol, library, artifact } = allowance;
  const tests: Test[] = [];
  if (rule !== undefined) tests.push((finding) => finding.rule === rule);
  if (artifact !== undefined) tests.push(artifactTest(artifact, directory));
  if (library !== undefined) tests.push(libraryTest(library));
  if (symbol !== undefined) tests.push(symbolTest(symbol));
  return (finding) => tests.every((test) => test(finding));
}

function symbolTest(glob: string): Test {
  const matches = nameGlob(glob);
  return ({ symbol }) =>
    symbol !== null &&
    (matches(symbol.name) ||
      (symbol.demangled !== symbol.name && matches(symbol.demangled)) ||
      (symbol.version !== null && glob.includes('@') && matches(`${symbol.name}@${symbol.version}`)));
}

function libraryTest(glob: string): Test {
  const matches = nameGlob(glob);
  return ({ library }) => library !== null && (matches(library) || matches(basename(library)));
}

/** A fault inside a library is a finding of each file that loads it, and an allowance for the library covers those. */
function artifactTest(glob: string, directory: string): Test {
  const matches = pathGlob(glob, directory);
  const known = new Map<string, boolean>();
  const covers = (path: string): boolean => memo(known, path, () => matches(path));
  return ({ artifact, referencedBy }) =>
    covers(artifact) || (referencedBy.length > 0 && referencedBy.every(({ path }) => covers(path)));
}

function unusedFinding({ allowance, directory, file }: PlacedAllowance): Finding {
  const subject =
    typeof allowance === 'string'
      ? allowance
      : (['rule', 'symbol', 'library', 'artifact'] as const)
          .flatMap((key) => (allowance[key] === undefined ? [] : `${key} ${allowance[key]}`))
          .join(', ');
  return newFinding('unused-suppression', file ?? directory, `the allowance for ${subject} matched nothing`, {
    subject,
    advice: 'An allowance that matches nothing is mended or misspelt: remove it or correct it.',
  });
}
