import type { InputError } from '../model/errors';
import type { Finding } from '../model/report';
import { newFinding } from '../model/results';
import { siftDeviceProviders, surveyDevices, type Survey } from '../native/device';
import type { Binary, FileId, Located } from '../native/types';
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

/** `keep` saves reading the files again, where they go on to a device link. */
export async function survey(run: Run, binaries: Binary[], keep = false): Promise<Surveys> {
  const files = unique(binaries);
  const ids = files.map(({ id }) => id);
  const found = await surveyDevices(run.session, ids, { requested: requestedArchitectures(run), keep });
  return new Map(files.flatMap((file, index) => (found[index] ? [[file, found[index]] as const] : [])));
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
