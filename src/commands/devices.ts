/** The GPU side of `check`. */
import { DeviceUnit, checkDeviceCode, missingDeviceLink, splitOffMarks, survey, worthOpening } from '../device';
import type { Surveys, Taken, Trace } from '../device';
import type { DeviceCase } from '../diagnose/device';
import type { InputError } from '../model/errors';
import type { Artifact } from '../model/report';
import type { Results } from '../model/results';
import type { Unresolved } from '../model/unresolved';
import { isLinked, isLocatedLinked, isRefusal, type Binary, type Located } from '../native/types';
import type { Run } from '../run';
import { append } from '../support/collections';
import { inBackground } from '../support/promises';
import { toArtifact, type Inputs } from './inputs';

/** Starts to look for device code in the inputs, which goes on in the background. */
export function surveyInputs(run: Run, { named, swept }: Pick<Inputs, 'named' | 'swept'>): Promise<Surveys> {
  const unit = named.filter(({ file }) => !isLinked(file)).map(({ file }) => file);
  const linked = [...named, ...swept].filter(isLocatedLinked).map(({ file }) => file);
  const loose = swept.filter(({ file }) => !isLinked(file)).map(({ path, file }) => ({ id: file.id, path, file }));
  // A guess will not do where the architectures are asked for.
  const opened = run.settings.offloadArch.length > 0 ? Promise.resolve(loose) : worthOpening(run, loose);
  const parts = [
    survey(run, unit, true),
    survey(run, linked),
    opened.then((places) =>
      survey(
        run,
        places.map(({ file }) => file),
      ),
    ),
  ];
  return inBackground(Promise.all(parts).then((all) => new Map(all.flatMap((surveys) => [...surveys]))));
}

/**
 * Adds what each file shows by itself: its architectures, damage, and a missing device link. It returns the loader's
 * unresolved symbols without those that only a device link defines.
 */
export async function checkDevices(
  run: Run,
  { named, swept }: Pick<Inputs, 'named' | 'swept'>,
  unresolved: Unresolved[],
  results: Results,
  ofInputs = surveyInputs(run, { named, swept }),
): Promise<Unresolved[]> {
  const loaded = loadedFiles(run, results.artifacts);
  const inputs = new Set([...named, ...swept].map(({ file }) => file));
  const libraries = [...loaded.values()].filter((file) => !inputs.has(file));
  const surveys = new Map([...(await ofInputs), ...(await survey(run, libraries))]);
  const { rest, traces } = splitOffMarks(unresolved);
  if (surveys.size === 0 && traces.size === 0) return unresolved;

  const { findings, errors } = checkDeviceCode([...named, ...swept], surveys);
  append(results.findings, findings);
  addErrors(results, errors);
  if (run.settings.offloadArch.length > 0) listCheckedStatics(run, swept, surveys, results);
  const files = new Map([...loaded, ...[...named, ...swept].map(({ path, file }) => [path, file] as const)]);
  const anyAwaits = [...surveys].some(([file, { awaiting }]) => isLinked(file) && awaiting.length > 0);
  for (const artifact of results.artifacts) {
    artifact.devices = surveys.get(files.get(artifact.path) as Binary)?.devices ?? [];
    if (!anyAwaits && !traces.has(artifact.path)) continue;
    const paths = [artifact.path, ...artifact.closure.flatMap(({ path }) => path ?? [])];
    const silent = paths.flatMap((path) => silentTracesOf(path, files.get(path), surveys));
    append(results.findings, missingDeviceLink(artifact.path, [...(traces.get(artifact.path) ?? []), ...silent]));
  }
  return rest;
}

/** Links a unit's device code, and explains what is missing. It follows the host's diagnosis, whose fixes it completes. */
export async function checkDeviceUnit(
  run: Run,
  taken: Taken[],
  context: Omit<DeviceCase, 'unit'>,
  results: Results,
): Promise<void> {
  const unit = await DeviceUnit.link(run, taken);
  append(results.findings, unit.duplicates());
  addErrors(results, unit.errors());
  if (unit.outcome.unresolved.length === 0 && results.fixes.length === 0) return;
  const { diagnoseDevices } = await import('../diagnose/device');
  const { findings, fixes } = await diagnoseDevices(run, { ...context, unit }, results);
  append(results.findings, findings);
  results.fixes = fixes;
}

/** Below a directory, an archive or object counts as checked only once its architectures are. */
function listCheckedStatics(run: Run, swept: Located[], surveys: Surveys, results: Results): void {
  for (const located of swept.filter(({ file }) => !isLinked(file) && surveys.has(file))) {
    results.artifacts.push(toArtifact(run, located, []));
    results.checked++;
  }
}

function loadedFiles(run: Run, artifacts: Artifact[]): Map<string, Binary> {
  const files = new Map<string, Binary>();
  for (const { closure } of artifacts)
    closure.forEach(({ path }) => {
      const file = path === null || files.has(path) ? null : run.files.open(path);
      if (path !== null && file !== null && !isRefusal(file)) files.set(path, file);
    });
  return files;
}

function silentTracesOf(path: string, file: Binary | undefined, surveys: Surveys): Trace[] {
  const awaiting = file && isLinked(file) ? surveys.get(file)?.awaiting : undefined;
  return awaiting?.map(({ toolchain }) => ({ path, member: null, function: null, toolchain })) ?? [];
}

/** A file that is damaged on the host's side too is reported once. */
function addErrors(results: Results, errors: InputError[]): void {
  const reported = new Set(results.errors.map(({ path }) => path));
  append(
    results.errors,
    errors.filter(({ path }) => !reported.has(path)),
  );
}
