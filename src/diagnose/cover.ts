import { uniqueBy } from '../support/collections';

/** The first answer is the greedy one. The search for a smaller one stops after this much more work. */
const MAX_WORK = 200_000;

/** The fewest options such that each list holds one. Among equals, those that stand earlier in their lists win. */
export function fewestCovering(lists: string[][]): string[] {
  const distinct = uniqueBy(lists, (list) => list.join('\0'));
  const forced = new Set(distinct.flatMap((list) => (list.length === 1 ? list : [])));
  const open = distinct.filter((list) => list.length > 0 && !list.some((option) => forced.has(option)));
  let best: string[] | null = null;
  let work = 0;
  const search = (chosen: string[], left: string[][]): void => {
    const [narrowest] = left;
    if (!narrowest) return void (best = chosen);
    const rests = narrowest.map((option) => ({ option, rest: left.filter((list) => !list.includes(option)) }));
    work += left.length * narrowest.length;
    for (const { option, rest } of rests.sort((a, b) => a.rest.length - b.rest.length)) {
      if (best !== null && (work > MAX_WORK || chosen.length + 1 + Number(rest.length > 0) >= best.length)) return;
      search([...chosen, option], rest);
    }
  };
  search(
    [],
    open.sort((a, b) => a.length - b.length),
  );
  return [...forced, ...(best ?? [])];
}
