import type { DeviceDefinition, DeviceLink, DeviceLinkRequest, DeviceMatch, DeviceSearch } from './generated';
import type { Survey, SurveyDepth } from './generated';
import type { Session } from './session';
import { isRefusal, type FileId } from './types';

export type { DeviceLink, DeviceLinker, DeviceLinkError, DeviceObject, DeviceSite, DeviceSymbol } from './generated';
export type { DeviceObstacle, Survey, SurveyDepth, Toolchain } from './generated';

const NOTHING = { devices: [], uncovered: [], emptied: [], compiled: [], awaiting: [], hasPlainObjects: true };

/** Null for each file that has nothing to do with GPUs. */
export async function surveyDevices(
  session: Session,
  files: [FileId, SurveyDepth][],
  requested: string[],
): Promise<(Survey | null)[]> {
  const opened = files.filter((it) => it[1] !== 'index').map((it) => it[0]);
  const heavyBytes = session.call('measureStaticFiles', opened);
  // It mostly runs beside other work, whose progress is the one to show.
  const answers = await session.callForEach('surveyDevices', files, requested, { heavyBytes, progress: null });
  return answers.map((it) => (isRefusal(it) ? { ...NOTHING, error: it } : it));
}

/** For each file, a quick guess at whether it holds relocatable device code. */
export async function siftDeviceProviders(session: Session, files: FileId[]): Promise<boolean[]> {
  return (await session.callForEach('siftDeviceProviders', files, null)).map((it) => it === true);
}

export function linkDevices(session: Session, request: DeviceLinkRequest): DeviceLink {
  return session.call('linkDevices', request);
}

/** For each file, its definitions of the wanted symbols. Linked code is looked into only on request. */
export async function findDeviceDefinitions(
  session: Session,
  files: FileId[],
  search: DeviceSearch,
): Promise<DeviceDefinition[][]> {
  const heavyBytes = session.call('measureStaticFiles', files);
  const answers = await session.callForEach('findDeviceDefinitions', files, search, { heavyBytes });
  return answers.map((it) => (isRefusal(it) ? [] : it));
}

/** For each file, its device definitions that match a name or a glob, in relocatable and in linked code. */
export async function matchDeviceDefinitions(
  session: Session,
  files: FileId[],
  patterns: string[],
): Promise<DeviceMatch[][]> {
  const heavyBytes = session.call('measureStaticFiles', files);
  const answers = await session.callForEach('matchDeviceDefinitions', files, patterns, { heavyBytes });
  return answers.map((it) => (isRefusal(it) ? [] : it));
}
