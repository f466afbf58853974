/** A link that fails leaves no file to check, or an old one. Its objects and its command still tell why. */
import type { Unresolved } from '../model/unresolved';
import type { Run } from '../run';
import { groupBy, unique } from '../support/collections';
import { statOrNull } from '../support/paths';
import { versionedName } from '../support/symbol-versions';
import { isLinkedTarget, type BuildTarget } from '../targets/build-system';
import type { TargetGraph } from '../targets/graph';
import { addLinkFlags, emptyInterface } from '../targets/link-interface';
import { OBJECT_NAME, librariesIn } from '../targets/link-line';
import { openStatics, type DeclaredLibraries } from './declared';
import { withoutDoubtful, type TargetResults } from './doubts';
import { checkUnits, type Unit } from './unit';

const REFUSES_UNDEFINED = /^(?:defs|-zdefs|--?no-undefined)$/;
const ALLOWS_UNDEFINED =
  /^(?:undefs|-zundefs|--unresolved-symbols=ignore-(?:all|in-object-files)|--warn-unresolved-symbols)$/;

/** Whether all the inputs of a link are there, its output is missing or older, and an undefined symbol would stop it. */
export function mayHaveFailed(graph: TargetGraph, target: BuildTarget): boolean {
  if (target.output === null || !isLinkedTarget(target) || target.objects().length === 0) return false;
  const options = linkerOptions(target);
  const last = options.findLast((word) => REFUSES_UNDEFINED.test(word) || ALLOWS_UNDEFINED.test(word));
  if (last === undefined ? target.kind !== 'executable' : ALLOWS_UNDEFINED.test(last)) return false;
  const inputs = [...target.objects(), ...librariesIn(options).filter((word) => graph.writes(word))];
  const times = inputs.map((path) => statOrNull(path)?.mtimeMs ?? null);
  const linkedAt = statOrNull(target.output)?.mtimeMs ?? -1;
  return !times.includes(null) && times.some((time) => time !== null && time > linkedAt);
}

/** The references that each link leaves undefined, as those of its output. */
export async function checkFailedLinks(run: Run, graph: TargetGraph, targets: BuildTarget[]): Promise<TargetResults[]> {
  const units = targets.map((target) => unitOf(run, graph, target)).filter(({ statics }) => statics.length > 0);
  const checked = await checkUnits(run, units);
  const results = units.flatMap(({ target, statics, doubts }, index) => {
    const unit = checked[index];
    if (!unit) return [];
    const faults = allowsDuplicates(target) ? [] : unit.faults;
    const unresolved = asOutput(target, unit.unresolved);
    return {
      ...unit,
      faults,
      unresolved,
      target,
      files: statics,
      doubts: [...doubts, ...(unit.unfound ?? [])],
      isComplete: true,
    };
  });
  return withoutDoubtful(run, graph, results);
}

function linkerOptions(target: BuildTarget): string[] {
  return target.linkWords().flatMap((word) => (word.startsWith('-Wl,') ? word.split(',').slice(1) : word));
}

function allowsDuplicates(target: BuildTarget): boolean {
  return linkerOptions(target).some((word) => /^(?:-z)?muldefs$|^--allow-multiple-definition$/.test(word));
}

/** The libraries on a target's link line. Bazel lists the objects of its dependencies there. */
export function listedLibraries(target: BuildTarget): DeclaredLibraries {
  const listed = emptyInterface();
  addLinkFlags(listed, target.linkWords());
  return {
    files: unique(listed.files).map((path) => ({ path, isCheckedApart: OBJECT_NAME.test(path) })),
    optionalLibraries: unique(listed.libraries),
    libraryDirs: unique(listed.directories),
    doubts: listed.undecided,
    isComplete: true,
  };
}

function unitOf(run: Run, graph: TargetGraph, target: BuildTarget): Unit & { target: BuildTarget; doubts: string[] } {
  const options = linkerOptions(target);
  const listed = listedLibraries(target);
  const exportsAll =
    target.kind !== 'executable' || options.some((word) => /^(?:-rdynamic|--?export-dynamic|-E)$/.test(word));
  return {
    ...listed,
    target,
    statics: openStatics(run, unique([...target.objects(), ...wholeArchivesOf(target)])),
    shared: [],
    libraries: [],
    roots: options.includes('--gc-sections') ? (exportsAll ? 'exports' : 'main') : undefined,
    doubts: [...listed.doubts, ...graph.implicitRuntimesOf(target)],
  };
}

export function wholeArchivesOf(target: BuildTarget): string[] {
  let isWhole = false;
  return linkerOptions(target).filter((word) => {
    if (/^--?(?:(?:no-)?whole-archive|pop-state)$/.test(word)) isWhole = /^--?whole/.test(word);
    return isWhole && word.startsWith('/') && word.endsWith('.a');
  });
}

function asOutput({ output, kind }: BuildTarget, ofInputs: Unresolved[]): Unresolved[] {
  const [first] = ofInputs;
  if (!first || output === null) return [];
  const alike = groupBy(
    ofInputs.flatMap(({ symbols }) => symbols),
    versionedName,
  );
  const symbols = [...alike.values()].flatMap((uses) =>
    uses[0] ? { ...uses[0], referencedBy: uses.flatMap(({ referencedBy }) => referencedBy) } : [],
  );
  return [{ ...first, artifact: output, holder: output, intoSharedLibrary: kind !== 'executable', symbols }];
}
