/** The GPU side of `check`. */
import { DeviceUnit, checkDeviceCode, missingDeviceLink, planSurvey, survey } from '../device';
import type { Surveys, Taken, UnlinkedCode } from '../device';
import type { Diagnosis } from '../diagnose';
import type { DeviceSubject } from '../diagnose/device';
import type { Inputs } from '../inputs';
import type { InputError } from '../model/errors';
import type { Artifact, ClosureEntry } from '../model/report';
import type { Results } from '../model/results';
import { isLinked, isRefusal, type Binary, type FileId, type Located, type Refusal } from '../native/types';
import type { Run } from '../run';
import { toArtifact } from './artifacts';
import { withParts } from './merge';

/**
 * Adds what each file shows by itself: its architectures, damage, and a missing device link. A swept build
 * tree's targets are checked against what they declare.
 */
export async function withDeviceCode(
  run: Run,
  host: Results,
  { named, swept }: Pick<Inputs, 'named' | 'swept'>,
  unlinked: Map<string, UnlinkedCode[]>,
  plan = planSurvey(run, named, swept),
): Promise<Results> {
  loadedFiles(run, host.artifacts).forEach((file) => plan.has(file) || plan.set(file, 'members'));
  const surveys = await survey(run, plan);
  if (surveys.size === 0 && unlinked.size === 0) return host;

  const surveyed = new Map<FileId | Refusal, Binary>([...surveys.keys()].map((file) => [file.id, file]));
  const fileAt = (path: string): Binary | undefined => surveyed.get(run.files.handle(path));
  const artifacts = host.artifacts.concat(surveyedStatics(run, swept, surveys, host.artifacts)).map((artifact) => {
    const file = fileAt(artifact.path);
    return file ? { ...artifact, devices: surveys.get(file)?.devices ?? [] } : artifact;
  });
  const anyAwaits = [...surveys].some(([file, { awaiting }]) => isLinked(file) && awaiting.length > 0);
  const suspects = anyAwaits ? artifacts : artifacts.filter(({ path }) => unlinked.has(path));
  const withoutLink = suspects.flatMap(({ path, closure }) => {
    const paths = [path, ...closure.flatMap((it) => it.path ?? [])];
    const silent = paths.flatMap((it) => silentCodeOf(it, fileAt(it), surveys));
    return missingDeviceLink(run, path, [...(unlinked.get(path) ?? []), ...silent]);
  });
  const forDevices = named.concat(swept).filter(({ file }) => surveys.has(file));
  const { faults, errors } = checkDeviceCode(forDevices, surveys);
  const results = withParts(
    { ...host, artifacts },
    { faults, errors: newErrors(host, errors) },
    { faults: withoutLink },
  );

  if (!swept.some(({ file }) => !isLinked(file) && surveys.get(file)?.awaiting.length)) return results;
  const { checkDeviceTargets } = await import('./device-targets');
  return completed(results, await checkDeviceTargets(run, swept, surveys, results));
}

/** Links a unit's device code, and explains what is missing. It follows the host's diagnosis. */
export async function withDeviceUnit(
  run: Run,
  host: Results,
  taken: Taken[],
  context: Omit<DeviceSubject, 'unit'>,
): Promise<Results> {
  const unit = await DeviceUnit.link(run, taken);
  const results = withParts(host, { faults: unit.duplicates(), errors: newErrors(host, unit.errors()) });
  if (unit.outcome.unresolved.length === 0 && results.fixes.length === 0) return results;
  const { diagnoseDevices } = await import('../diagnose/device');
  return completed(results, await diagnoseDevices(run, { ...context, unit }, results));
}

/** The fixes of a device diagnosis are the host's, with what the device link needs. */
function completed(host: Results, { faults, fixes }: Diagnosis): Results {
  return { ...withParts(host, { faults }), fixes };
}

/** Below a directory, an archive or object counts as checked only once its architectures are. */
function surveyedStatics(run: Run, swept: Located[], surveys: Surveys, artifacts: Artifact[]): Artifact[] {
  if (run.settings.offloadArch.length === 0) return [];
  const listed = new Set(artifacts.map(({ path }) => path));
  return swept.flatMap((located) => {
    const found = isLinked(located.file) ? undefined : surveys.get(located.file);
    const isChecked = found && !listed.has(located.path) && (!found.error || found.devices.length > 0);
    return isChecked ? toArtifact(run, located, []) : [];
  });
}

function loadedFiles(run: Run, artifacts: Artifact[]): Binary[] {
  const paths = new Set<string>();
  const add = ({ path }: ClosureEntry): unknown => path !== null && paths.add(path);
  artifacts.forEach(({ closure }) => closure.forEach(add));
  return [...paths].map((path) => run.files.open(path)).filter((file): file is Binary => !isRefusal(file));
}

function silentCodeOf(path: string, file: Binary | undefined, surveys: Surveys): UnlinkedCode[] {
  const awaiting = file && isLinked(file) ? surveys.get(file)?.awaiting : undefined;
  return awaiting?.map(({ toolchain }) => ({ path, member: null, function: null, toolchain })) ?? [];
}

/** A file that is damaged on the host's side too is reported once. */
function newErrors(results: Results, errors: InputError[]): InputError[] {
  const reported = new Set(results.errors.map(({ path }) => path));
  return errors.filter(({ path }) => !reported.has(path));
}
