import type { ErrorCode } from '../model/errors';
import type { PatternMatch } from './search';
import type { Session } from './session';
import { isRefusal, type FileId } from './types';

export interface Toolchain {
  language: 'hip' | 'cuda' | 'openmp' | 'sycl';
  /** Clang's new offload driver, whose device link takes only its own objects. */
  newDriver: boolean;
}

/** What one file says about GPUs. */
export interface Survey {
  devices: string[];
  /** The requested architectures that none of the code runs on. */
  uncovered: string[];
  /** The file, or its members, that count on a device link. `silent`: a host link leaves nothing undefined. */
  awaiting: { member: string | null; toolchain: Toolchain; silent: boolean }[];
  error: { code: ErrorCode; message: string } | null;
}

/** A symbol as one device link knows it. */
export interface DeviceSymbol {
  name: string;
  arch: string;
  toolchain: Toolchain;
}

/** Inputs are named by their position in the request. */
export interface DeviceFault extends DeviceSymbol {
  /** The input that holds the symbol, or that brought in the library member that does. */
  input: number;
  places: { input: number; member: string | null }[];
}

export interface DeviceLink {
  unresolved: DeviceFault[];
  duplicates: DeviceFault[];
  uses: [user: number, searchedLibrary: number][];
  opaque: [input: number, encoding: string][];
  damage: [input: number, error: { code: ErrorCode; message: string }][];
}

export interface DeviceLinkInput {
  file: FileId;
  /** For a library that is searched, the members that the host link takes. Null where all are linked. */
  taken: string[] | null;
}

/** What stands between a definition and the link that wants it. */
export type Obstacle = 'none' | 'other-arch' | 'linked' | 'local' | 'other-toolchain';

export interface DeviceDefinition {
  /** Its position among the wants. */
  want: number;
  member: string | null;
  obstacle: Obstacle;
}

/** At a `glance`, an archive's members are opened only if it shows signs of device code. `keep` is for a device link. */
export type Care = 'glance' | 'whole' | 'keep';

/** Starts on a spare core what `surveyDevices` will be asked later. */
export function surveyAhead(session: Session, files: [FileId, Care][]): void {
  session.callAhead('surveyAhead', files);
}

/** Null for each file that has nothing to do with GPUs. */
export async function surveyDevices(
  session: Session,
  files: [FileId, Care][],
  requested: string[],
): Promise<(Survey | null)[]> {
  const answers = await session.callForEach<Survey | null>('surveyDevices', files, requested);
  return answers.map((it) => (isRefusal(it) ? { devices: [], uncovered: [], awaiting: [], error: it } : it));
}

/** For each file, a quick guess at whether it holds relocatable device code. */
export async function siftDeviceProviders(session: Session, files: FileId[]): Promise<boolean[]> {
  return (await session.callForEach<boolean>('siftDeviceProviders', files, null)).map((it) => it === true);
}

export function linkDevices(session: Session, inputs: DeviceLinkInput[], requested: string[]): DeviceLink {
  return session.call('linkDevices', [inputs, requested]);
}

/** For each file, its definitions of the wanted symbols. Linked code is looked into only on request. */
export async function findDeviceDefinitions(
  session: Session,
  files: FileId[],
  search: { wants: DeviceSymbol[]; linked: boolean },
): Promise<DeviceDefinition[][]> {
  const answers = await session.callForEach<DeviceDefinition[]>('findDeviceDefinitions', files, search);
  return answers.map((it) => (isRefusal(it) ? [] : it));
}

export interface DeviceMatch extends Pick<PatternMatch, 'pattern' | 'likeness' | 'member' | 'name'> {
  arch: string;
}

/** For each file, its device definitions that match a name or a glob, in relocatable and in linked code. */
export async function matchDeviceDefinitions(
  session: Session,
  files: FileId[],
  patterns: string[],
): Promise<DeviceMatch[][]> {
  const answers = await session.callForEach<DeviceMatch[]>('matchDeviceDefinitions', files, patterns);
  return answers.map((it) => (isRefusal(it) ? [] : it));
}
