import type { InputError } from '../model/errors';
import type { Finding } from '../model/report';
import { newFinding } from '../model/results';
import { siftDeviceProviders, surveyAhead, surveyDevices, type Care, type Survey } from '../native/device';
import { isLinked, type Binary, type FileId, type Located } from '../native/types';
import type { Run } from '../run';
import { unique } from '../support/collections';
import { listOf } from '../support/words';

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

/** The files to survey, each with how closely. */
export type SurveyPlan = Map<Binary, Care>;

/** Named archives and objects go on to a device link. A glance will not do where the architectures are asked for. */
export function planSurvey(run: Run, named: Located[], swept: Located[]): SurveyPlan {
  const plan: SurveyPlan = new Map();
  const mayGlance = run.settings.offloadArch.length === 0;
  for (const { file } of named) plan.set(file, isLinked(file) ? 'whole' : 'keep');
  // Archives come first, since a search for providers wants their indexes too.
  swept.forEach(({ path, file }) => {
    if (!isLinked(file)) plan.set(file, mayGlance && INSTALLED.test(path) ? 'glance' : 'whole');
  });
  swept.forEach(({ file }) => isLinked(file) && plan.set(file, 'whole'));
  return plan;
}

/** Lets a spare core start on the plan, so that `survey` has less to wait for. */
export function startSurvey(run: Run, plan: SurveyPlan): void {
  surveyAhead(run.session, requestOf(plan));
}

export async function survey(run: Run, plan: SurveyPlan): Promise<Surveys> {
  const found = await surveyDevices(run.session, requestOf(plan), requestedArchitectures(run));
  const surveys: Surveys = new Map();
  [...plan.keys()].forEach((file, index) => found[index] && surveys.set(file, found[index]));
  return surveys;
}

function requestOf(plan: SurveyPlan): [FileId, Care][] {
  const request: [FileId, Care][] = [];
  plan.forEach((care, { id }) => request.push([id, care]));
  return request;
}

/** What the device code of each file shows by itself: damage, and requested architectures that it lacks. */
export function checkDeviceCode(files: Located[], surveys: Surveys): { findings: Finding[]; errors: InputError[] } {
  const [findings, errors]: [Finding[], InputError[]] = [[], []];
  for (const { path, file } of files) {
    const { devices = [], uncovered = [], error } = surveys.get(file) ?? {};
    if (error) errors.push({ path, code: error.code, message: error.message });
    for (const device of uncovered) {
      const message = `No code runs on ${device}; there is code for ${listOf(devices, 12)}.`;
      findings.push(newFinding('missing-device-arch', path, message, { device }));
    }
  }
  return { findings, errors };
}
