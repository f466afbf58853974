import type { KnownCause } from '../model/unresolved';
import type { BoundReference } from '../native/binding';
import { symbolNames } from '../native/names';
import { Query, hasVersion } from '../native/search';
import type { FileId } from '../native/types';
import type { Run } from '../run';
import { groupBy, uniqueBy } from '../support/collections';
import type { Closure } from './closure';
import { isFound, type Found, type Library } from './types';

/** A copy of a library that the loader does not take, because it comes to another first. */
export interface Shadow {
  id: FileId;
  name: string;
  taken: Library;
  copy: Found;
}

export function shadowsIn({ process, members, scope }: Closure): Shadow[] {
  const loaded = new Set(scope.map((it) => it.file.id));
  const shadows: Shadow[] = [];
  for (const member of members) {
    for (const { name, outcome: taken } of process.needsOf(member)) {
      if (!isFound(taken)) continue;
      for (const copy of process.search.findAll(name, member.searchPath))
        if (!loaded.has(copy.file.id)) shadows.push({ id: copy.file.id, name, taken, copy });
    }
  }
  return uniqueBy(shadows, (shadow) => shadow.id);
}

export function adviceOnShadow({ name, taken, copy }: Shadow, { process, members, host }: Closure): string {
  const isHosts = host !== null && !members.includes(process.parentOf(taken) ?? host);
  const how = isHosts ? `the host has loaded ${taken.path} already` : `the loader takes ${taken.path} (${taken.rule})`;
  const remedy = isHosts
    ? 'Make the host load that copy first, with LD_LIBRARY_PATH or LD_PRELOAD, or build against the one it has.'
    : 'Put its directory first, or remove the copy that hides it.';
  return `For ${name}, ${how}, which hides ${copy.path} (${copy.rule}). The hidden copy has what is missing. ${remedy}`;
}

/** Tells, for each of the references, whether a hidden copy would have met it. */
export function shadowCauses(
  run: Run,
  closure: Closure,
  references: BoundReference[],
): (reference: BoundReference) => KnownCause | undefined {
  const shadows = shadowsIn(closure);
  if (shadows.length === 0) return () => undefined;
  const names = references.map((reference) => reference.name);
  const hits = groupBy(new Query(run.session, 'exact', names).searchNow(shadows), (hit) => hit.definition.name);
  const nameOf = symbolNames(run.session, [...hits.keys()]);
  return ({ name, version }) => {
    const hit = hits
      .get(name)
      ?.find(({ definition }) => definition.version === null || hasVersion(definition, version));
    if (!hit) return undefined;
    const nearMiss = { path: hit.file.copy.path, member: null, symbol: nameOf(name, hit.definition.version) };
    return { cause: 'shadowed-library', advice: adviceOnShadow(hit.file, closure), nearMisses: [nearMiss] };
  };
}
