import type { InputError } from '../model/errors';
import type { Fault } from '../model/fault';
import { newFault } from '../model/results';
import { siftDeviceProviders, surveyDevices, type SurveyDepth, type Survey } from '../native/device';
import { isLinked, type Binary, type FileId, type Located } from '../native/types';
import { perRun, type Run } from '../run';
import { unique } from '../support/collections';
import { inBackground } from '../support/promises';
import { listOf } from '../support/words';
import { usageOf } from './toolchains';

/** What each of some files says about GPUs. Most say nothing, and have no entry. */
export type Surveys = Map<Binary, Survey>;

const INSTALLED = /^(?:\/usr)?\/lib(?:64)?\//;

/** The `--offload-arch` values. Compilers take lists there, and CMake keeps them with semicolons. */
export function requestedArchitectures(run: Run): string[] {
  return unique(run.settings.offloadArch.flatMap((list) => list.split(/[,;\s]+/))).filter(Boolean);
}

/**
 * Leaves out those of the system's files that show no sign of relocatable device code. The system has thousands of
 * archive members, and opening them all would cost more than the rest of a run.
 */
export async function worthOpening<Place extends { id: FileId; path: string }>(
  run: Run,
  places: Place[],
): Promise<Place[]> {
  const installed = places.filter(({ path }) => INSTALLED.test(path));
  const verdicts = await siftDeviceProviders(
    run.session,
    installed.map(({ id }) => id),
  );
  const plain = new Set(installed.filter((_, index) => !verdicts[index]));
  return places.filter((place) => !plain.has(place));
}

/** The files to survey, each with how much of it to read. */
export type SurveyPlan = Map<Binary, SurveyDepth>;

/** Named archives and objects go on to a device link. An index will not do where the architectures are asked for. */
export function planSurvey(run: Run, named: Located[], swept: Located[]): SurveyPlan {
  const plan: SurveyPlan = new Map();
  const mayTrustIndex = run.settings.offloadArch.length === 0;
  for (const { file } of named) plan.set(file, isLinked(file) ? 'members' : 'symbols');
  // Archives come first, since a search for providers wants their indexes too.
  swept.forEach(({ path, file }) => {
    if (!isLinked(file)) plan.set(file, mayTrustIndex && INSTALLED.test(path) ? 'index' : 'members');
  });
  swept.forEach(({ file }) => isLinked(file) && plan.set(file, 'members'));
  return plan;
}

interface PendingSurvey {
  depth: SurveyDepth;
  surveys: Promise<Surveys>;
}

const pendingOf = perRun(() => new Map<Binary, PendingSurvey>());

/** Starts on the plan beside other work, so that `survey` has less to wait for. */
export function startSurvey(run: Run, plan: SurveyPlan): void {
  const pending = pendingOf(run);
  const fresh: { file: Binary; depth: SurveyDepth }[] = [];
  plan.forEach((depth, file) => pending.get(file)?.depth === depth || fresh.push({ file, depth }));
  const request = fresh.map(({ file, depth }): [FileId, SurveyDepth] => [file.id, depth]);
  const surveys = inBackground(
    surveyDevices(run.session, request, requestedArchitectures(run)).then((answers) => {
      const found: Surveys = new Map();
      fresh.forEach(({ file }, index) => answers[index] && found.set(file, answers[index]));
      return found;
    }),
  );
  fresh.forEach(({ file, depth }) => pending.set(file, { depth, surveys }));
}

export async function survey(run: Run, plan: SurveyPlan): Promise<Surveys> {
  startSurvey(run, plan);
  const pending = pendingOf(run);
  const batches = await Promise.all(unique([...plan.keys()].map((file) => pending.get(file)?.surveys)));
  return new Map(batches.flatMap((surveys) => [...(surveys ?? [])].filter(([file]) => plan.has(file))));
}

/** What the device code of each file shows by itself: damage, empty images, and requested architectures that it lacks. */
export function checkDeviceCode(files: Located[], surveys: Surveys): { faults: Fault[]; errors: InputError[] } {
  const [faults, errors]: [Fault[], InputError[]] = [[], []];
  for (const { path, file } of files) {
    const found = surveys.get(file);
    if (!found) continue;
    const { devices, uncovered, emptied, compiled, error } = found;
    if (error) errors.push({ path, code: error.code, message: error.message });
    for (const device of emptied) faults.push(emptyImage(path, device, compiled));
    for (const device of uncovered.filter((it) => !emptied.includes(it))) {
      const others = devices.length > 0 ? `; there is code for ${listOf(devices, 12)}` : '';
      const message = `No code runs on ${device}${others}.`;
      faults.push(newFault('missing-device-arch', path, message, { device }));
    }
  }
  return { faults, errors };
}

function emptyImage(path: string, device: string, compiled: string[]): Fault {
  const isAmd = device.startsWith('gfx');
  const { architectureFlag } = usageOf({ language: isAmd ? 'hip' : 'cuda', newDriver: false });
  const kernels = compiled.length > 0 ? `, whose kernels were compiled for ${listOf(compiled, 6)}` : '';
  const message = `The device link for ${device} left an empty image: it took none of the relocatable code${kernels}.`;
  const advice = `Give the link and the compiles the same ${architectureFlag}${isAmd ? ', and name each archive by its path' : ''}.`;
  return newFault('missing-device-arch', path, message, { device, advice });
}
