// A closure as a graph, and the chains in it that bring a library in.

import { basename } from 'node:path';
import { GraphBuilder, type ChainLink, type Graph, type Why } from '../model/graph';
import type { SymbolName } from '../model/report';
import { symbolNames } from '../native/names';
import type { Run } from '../run';
import { memo, unique } from '../support/collections';
import { absolutePath } from '../support/absolute-path';
import { realPath } from '../support/paths';
import { toLoad } from './bound';
import { needsIn, type Closure } from './closure';
import { isFound, type Library, type Need } from './types';

/** With `name`, the graph has only the chains to that library. */
export function explainClosure(run: Run, closure: Closure, name: string | null): { graph: Graph; why: Why | null } {
  const needs = needsIn(closure);
  if (name === null) return { graph: graphOf(closure, needs, new Map()), why: null };
  const chains = chainsTo(closure.artifact, needs, needsNamed(needs, name, run.settings.cwd));
  const symbols = keepingSymbols(run, closure, unique(chains.flat()));
  const toLink = (need: Need): ChainLink => ({
    name: need.name,
    path: isFound(need.outcome) ? need.outcome.path : null,
    neededBy: need.requester.path,
    symbol: symbols.get(need) ?? null,
  });
  return {
    graph: graphOf(closure, chains.flat(), symbols),
    why: { name, chains: chains.map((chain) => chain.map(toLink)) },
  };
}

/** By name or path; failing that, `libz.so.1` also answers to `libz.so`, `libz` and `z`. */
function needsNamed(needs: Need[], wanted: string, cwd: string): Need[] {
  const path = wanted.includes('/') ? realPath(absolutePath(cwd, wanted)) : null;
  const namesOf = ({ name, outcome }: Need): string[] => [
    name,
    ...(isFound(outcome) ? [outcome.name, basename(realPath(outcome.path))] : []),
  ];
  const exact = needs.filter(
    (need) => namesOf(need).includes(wanted) || (isFound(need.outcome) && realPath(need.outcome.path) === path),
  );
  const isAlike = (name: string): boolean => [wanted, `lib${wanted}`].some((stem) => name.startsWith(`${stem}.`));
  return exact.length > 0 ? exact : needs.filter((need) => namesOf(need).some(isAlike));
}

/** The loader works breadth first, so the first request for a file ends a shortest chain to it. */
function chainsTo(artifact: Library, needs: Need[], last: Need[]): Need[][] {
  const first = new Map<Library, Need>();
  for (const need of needs)
    if (isFound(need.outcome) && need.outcome !== artifact) memo(first, need.outcome, () => need);
  return last.map((end) => {
    const chain = new Set([end]);
    for (const { requester } of chain) {
      const need = first.get(requester);
      if (need) chain.add(need);
    }
    return [...chain].reverse();
  });
}

function keepingSymbols(run: Run, closure: Closure, needs: Need[]): Map<Need, SymbolName> {
  const load = toLoad(closure);
  const positionOf = (library: Library): number => closure.scope.indexOf(library);
  const found = needs.flatMap((need) => (isFound(need.outcome) ? { need, library: need.outcome } : []));
  const pairs = found.map(({ need, library }): [number, number] => [positionOf(need.requester), positionOf(library)]);
  const references = run.session.call('findKeepingReferences', [load, pairs]);
  const nameOf = symbolNames(
    run.session,
    references.flatMap((reference) => reference?.name ?? []),
  );
  return new Map(
    found.flatMap(({ need }, index) => {
      const reference = references[index];
      return reference ? [[need, nameOf(reference.name, reference.version)] as const] : [];
    }),
  );
}

function graphOf({ artifact }: Closure, needs: Need[], symbols: Map<Need, SymbolName>): Graph {
  const builder = new GraphBuilder();
  const nodeOf = (file: Library): number =>
    builder.node(file, { name: basename(file === artifact ? file.path : file.name), path: file.path, state: 'sound' });
  nodeOf(artifact);
  for (const need of needs) {
    const { name, requester, outcome } = need;
    const from = nodeOf(requester);
    const to = isFound(outcome) ? nodeOf(outcome) : builder.node(name, { name, path: null, state: 'missing' });
    builder.edge(from, to, !isFound(outcome), symbols.get(need));
  }
  return builder.graph;
}
