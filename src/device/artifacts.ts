import type { InputError } from '../model/errors';
import type { Finding } from '../model/report';
import { newFinding } from '../model/results';
import { surveyDevices, type Survey } from '../native/device';
import type { Binary, Located } from '../native/types';
import type { Run } from '../run';
import { unique } from '../support/collections';
import { listOf } from '../support/words';

/** What each of some files says about GPUs. Most say nothing, and have no entry. */
export type Surveys = Map<Binary, Survey>;

/** The `--offload-arch` values. Compilers take lists there, and CMake keeps them with semicolons. */
export function requestedArchitectures(run: Run): string[] {
  return unique(run.settings.offloadArch.flatMap((list) => list.split(/[,;\s]+/))).filter(Boolean);
}

/** `keep` saves reading the files again, where they go on to a device link. */
export async function survey(run: Run, binaries: Binary[], keep = false): Promise<Surveys> {
  const files = unique(binaries);
  const ids = files.map(({ id }) => id);
  const found = await surveyDevices(run.session, ids, { requested: requestedArchitectures(run), keep });
  return new Map(files.flatMap((file, index) => (found[index] ? [[file, found[index]] as const] : [])));
}

export function damagedDeviceCode({ path, file }: Located, surveys: Surveys): InputError[] {
  const error = surveys.get(file)?.error;
  return error ? [{ path, code: error.code, message: error.message }] : [];
}

export function missingArchitectures({ path, file }: Located, surveys: Surveys): Finding[] {
  const { devices = [], uncovered = [] } = surveys.get(file) ?? {};
  return uncovered.map((device) =>
    newFinding('missing-device-arch', path, `It has no code that runs on ${device}, only ${listOf(devices, 12)}.`, {
      device,
    }),
  );
}
