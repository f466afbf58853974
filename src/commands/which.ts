import { join } from 'node:path';
import { catalogOf, type Candidate } from '../diagnose/catalog';
import type { Match } from '../model/report';
import { emptyResults, type Results } from '../model/results';
import { symbolNames } from '../native/names';
import { Query, type Hit } from '../native/search';
import type { Run } from '../run';
import { append, groupBy, uniqueBy } from '../support/collections';

/** `linkcheck which SYMBOL...`: the definitions of each name, taken literally, or failing that as a glob. */
export async function findDefinitions(patterns: string[], run: Run): Promise<Results> {
  const catalog = catalogOf(run);
  // With no place named, the working directory stands where an artifact's would.
  if (run.settings.search.length === 0 && run.settings.buildDir === null)
    catalog.addSurroundings(join(run.settings.cwd, 'file'));
  const candidates = await catalog.candidates();
  const hits = await search(run, patterns, candidates);
  const nameOf = symbolNames(
    run.session,
    hits.map((hit) => hit.definition.name),
  );
  const matches = hits.map(({ file: { path }, definition: { name, version, member } }): Match => ({
    symbol: nameOf(name, version),
    path,
    member,
    target: run.targets.targetOf(path)?.name ?? null,
    device: null,
  }));
  const distinct = uniqueBy(matches, ({ symbol, path, member }) =>
    [symbol.name, symbol.version, path, member].join('\0'),
  );
  return { ...emptyResults(), checked: candidates.length, matches: distinct };
}

async function search(run: Run, patterns: string[], candidates: Candidate[]): Promise<Hit<Candidate>[]> {
  const isReal = ({ file }: Hit<Candidate>): boolean => !run.targets.isScratch(file.path);
  const plain = patterns.filter((pattern) => !/[*?[\s(<:]/.test(pattern));
  const hits = plain.length > 0 ? (await new Query(run.session, 'exact', plain).search(candidates)).filter(isReal) : [];
  const found = new Set(hits.map((hit) => hit.definition.name));
  const rest = patterns.filter(
    (pattern) => !found.has(pattern) && !(plain.includes(pattern) && pattern.startsWith('_Z')),
  );
  if (rest.length === 0) return hits;
  const loose = (await new Query(run.session, 'patterns', rest).search(candidates)).filter(isReal);
  for (const own of groupBy(loose, (hit) => hit.definition.pattern).values()) {
    const byLikeness = groupBy(own, (hit) => hit.definition.likeness);
    append(hits, byLikeness.get('literal') ?? byLikeness.get('overload') ?? own);
  }
  return hits;
}
