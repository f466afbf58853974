import { planSurvey, splitOffRegistrations, startSurvey } from '../device';
import { staleFault } from '../diagnose/stale';
import { findDuplicateState } from '../duplicates';
import { gatherInputs, type Inputs } from '../inputs';
import { inItsOwnRoot } from '../inputs/platforms';
import { keeping } from '../linker/doubts';
import type { UnitResults } from '../linker/unit';
import { idleCeilings, type LoadResults, type LoadScope } from '../loader';
import type { Fault } from '../model/fault';
import type { Artifact } from '../model/report';
import { emptyResults, type Results } from '../model/results';
import type { Unresolved } from '../model/unresolved';
import { isLinked, isLocatedLinked, type Located, type StaticFile } from '../native/types';
import type { Run } from '../run';
import { inBackground } from '../support/promises';
import { listOf } from '../support/words';
import { toArtifact } from './artifacts';
import { withDeviceCode, withDeviceUnit } from './devices';
import { mergeResults, withParts } from './merge';
import { checkLoadsInPlace } from './libtool';
import { checkNamedUnit, checkSweptTargets, readTreeArchives } from './targets';

const isStatic = (located: Located): located is Located<StaticFile> => !isLinked(located.file);

/** `linkcheck PATH...`: shared libraries and programs as the loader sees them, archives and objects as one link. */
export async function checkPaths(paths: string[], given: Run): Promise<Results> {
  const run = inItsOwnRoot(given, paths);
  const inputs = await gatherInputs(run, paths);
  let results = await checkInputs(inputs, run);
  if (inputs.bundles.length > 0) {
    const { checkBundles } = await import('./bundles');
    results = mergeResults(results, await checkBundles(run, inputs.bundles, checkInputs));
  }
  if (results.checked > 0 || results.errors.length > 0) return results;
  return { ...results, errors: [nothingToCheck(inputs, results, paths)] };
}

async function checkInputs(inputs: Inputs, run: Run): Promise<Results> {
  const { named, swept, directories, errors } = inputs;
  const linked = [...named, ...swept].filter(isLocatedLinked);
  const archives = readTreeArchives(run, swept);
  startSurvey(run, planSurvey(run, named, archives.others));

  const loads = await checkLoadsInPlace(run, linked, swept.filter(isLocatedLinked));
  const duplicates = inBackground(findDuplicateState(run, loads.scopes));
  const unit = await checkNamedStatics(run, inputs);
  const targets = await checkSweptTargets(run, inputs, loads.unresolved);
  const checked = withParts(
    { ...emptyResults(), passedOver: inputs.passedOver.list(), directories, errors, notBuilt: targets.notBuilt },
    { artifacts: artifactsAmong(run, inputs, loads), warnings: idleCeilings(run, linked) },
    loads,
    unit ?? {},
    targets,
  );

  const { rest, unlinked } = splitOffRegistrations(loads.unresolved);
  const unresolved = [...rest, ...(unit?.unresolved ?? []), ...targets.unresolved];
  const onHost = await withDiagnosis(run, checked, unresolved, loads.scopes);
  const surveyed = await withDeviceCode(run, onHost, inputs, unlinked, planSurvey(run, named, await archives.toSurvey));
  const shared = named.filter(isLocatedLinked);
  const all = unit ? await withDeviceUnit(run, surveyed, unit.taken, { shared, known: unit.known }) : surveyed;

  const stale = staleObjects(run, [...named, ...swept], all.faults);
  return { ...withParts(all, { faults: stale }, { faults: await duplicates }), checked: all.artifacts.length };
}

async function checkNamedStatics(run: Run, { named, fromScripts }: Inputs): Promise<UnitResults | null> {
  const statics = named.filter(isStatic);
  if (statics.length === 0) return null;
  const { library: libraries, libraryDir: libraryDirs } = run.settings;
  const shared = named.filter(isLocatedLinked).filter(({ file }) => file.kind === 'shared-library');
  const files = fromScripts.archives.map((path) => ({ path, isCheckedApart: false }));
  const unit = await checkNamedUnit(run, { statics, shared, files, libraries, libraryDirs });
  return { ...unit, unresolved: keeping(unit.unresolved, ({ name }) => !fromScripts.symbols.has(name)) };
}

function artifactsAmong(run: Run, { named, swept }: Inputs, { closures, loadedBy }: LoadResults): Artifact[] {
  return [...named, ...swept.filter(isLocatedLinked)].flatMap(({ path, file }) => {
    const closure = isLinked(file) ? closures.get(path) : [];
    return closure ? toArtifact(run, { path, file }, closure, loadedBy.get(path)) : [];
  });
}

async function withDiagnosis(
  run: Run,
  results: Results,
  unresolved: Unresolved[],
  scopes: LoadScope[],
): Promise<Results> {
  if (unresolved.length === 0 && !results.faults.some(({ rule }) => rule === 'missing-library')) return results;
  const { catalogOf, diagnose, withAdviceOnMissingLibraries } = await import('../diagnose');
  const { planFixes } = await import('../fix/plan');
  for (const directory of results.directories ?? []) catalogOf(run).addTree(directory);
  const advised = withAdviceOnMissingLibraries(run, results.faults);
  const { faults, remedies } = await diagnose(run, unresolved);
  return withParts({ ...results, faults: advised }, { faults, fixes: planFixes(run, remedies, scopes) });
}

/** Those that no diagnosis has reported already. */
function staleObjects(run: Run, files: Located[], faults: Fault[]): Fault[] {
  const reported = new Set(faults.filter(({ rule }) => rule === 'stale-object').map(({ artifact }) => artifact));
  const objects = files.filter(({ path, file }) => file.kind === 'object' && !reported.has(path));
  return run.targets.staleObjects(objects.map(({ path }) => path)).map(staleFault);
}

function nothingToCheck(
  { directories, bundles, swept }: Inputs,
  { passedOver }: Results,
  paths: string[],
): Results['errors'][number] {
  const machines = passedOver.flatMap(({ machine }) => machine ?? []);
  const others = machines.length > 0 ? `, only files for ${listOf(machines)}` : '';
  const message =
    directories.length + bundles.length === 0
      ? passedOver.length > 0
        ? 'every path is excluded'
        : 'no binary is named'
      : swept.length > 0
        ? `no x86-64 shared library or executable is there${others}; to check archives and objects as a link, name them`
        : `no x86-64 shared library or executable is there${others}`;
  return { path: paths.length === 1 ? (paths[0] ?? null) : null, code: 'nothing-to-check', message };
}
