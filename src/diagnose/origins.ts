/** Says of each reference in a report which target, function and source line make it. */
import { normalize } from 'node:path';
import type { Fault } from '../model/fault';
import type { Reference } from '../model/report';
import type { Rule } from '../model/rules';
import type { ReferenceOrigin } from '../native/generated';
import { isRefusal } from '../native/types';
import type { Run } from '../run';
import { groupBy, memo } from '../support/collections';

/** The rules whose `referencedBy` are uses of `symbol`. That of a duplicate, say, lists definitions. */
const OF_USES: ReadonlySet<Rule> = new Set<Rule>([
  'undefined-symbol',
  'undeclared-dependency',
  'links-but-cannot-load',
  'indirect-dependency',
]);

/** A stripped file yields at best an exported function, for a scan of all its code. A system's worth is not worth it. */
const MAX_STRIPPED_FILES = 20;
/** Seeking in one file's code takes as long as opening so many files. */
const SCAN_WEIGHT = 10;

export async function withOrigins<T extends Fault>(run: Run, faults: T[]): Promise<T[]> {
  const origins = await locate(run, faults);
  const targets = new Map<string, string | null>();
  const targetOf = ({ path, target }: Reference): string | null =>
    target ?? memo(targets, path, () => run.targets.targetOf(path)?.name ?? null);
  const complete = (reference: Reference, origin: ReferenceOrigin | undefined): Reference => ({
    path: reference.path,
    member: reference.member,
    function: reference.function ?? origin?.function ?? null,
    target: targetOf(reference),
    source: origin?.source ? { ...origin.source, file: normalize(origin.source.file) } : (reference.source ?? null),
  });
  const isComplete = (it: Reference): boolean => it.source !== undefined && it.target === targetOf(it);
  return faults.map((fault) => {
    const found = origins.get(fault);
    if (!found && fault.referencedBy.every(isComplete)) return fault;
    return { ...fault, referencedBy: fault.referencedBy.map((it, index) => complete(it, found?.[index])) };
  });
}

/** For each fault, the origins of its references by position. */
async function locate(run: Run, faults: Fault[]): Promise<Map<Fault, ReferenceOrigin[]>> {
  const uses: { fault: Fault; index: number; reference: Reference; name: string }[] = [];
  faults.forEach((fault) => {
    const { rule, symbol, device, referencedBy } = fault;
    if (symbol === null || device !== null || !OF_USES.has(rule)) return;
    referencedBy.forEach((reference, index) => {
      const isKnown = reference.source === null && reference.function !== null;
      if (!isKnown) uses.push({ fault, index, reference, name: symbol.name });
    });
  });
  const { root } = run.files;
  const files = [...groupBy(uses, ({ reference }) => reference.path)].flatMap(([path, own]) => {
    const file = run.files.open(root.follow(path));
    return isRefusal(file) ? [] : { file, own };
  });
  const origins = new Map<Fault, ReferenceOrigin[]>();
  if (files.length === 0) return origins;

  const requests = files.map(({ file, own }) => ({
    file: file.id,
    references: own.map(({ name, reference }) => ({ name, member: reference.member, function: reference.function })),
  }));
  const options = { root: root.sysroot ?? '/', scansStripped: files.length <= MAX_STRIPPED_FILES };
  const answers = await run.session.callForEach('locateReferences', requests, options, { weight: SCAN_WEIGHT });
  answers.forEach((answer, position) => {
    if (!Array.isArray(answer)) return;
    files[position]?.own.forEach(({ fault, index }, at) => {
      if (answer[at]) memo(origins, fault, (): ReferenceOrigin[] => [])[index] = answer[at];
    });
  });
  return origins;
}
