import type { LinkedFile, Located } from '../native/types';
import { perRun, type Run } from '../run';
import { memo } from '../support/collections';
import { directoryOf } from '../support/paths';

/** `libz.so.1.3` has the stem `libz.so` and the major version 1. */
export interface Soname {
  stem: string;
  major: string;
  /** Every major version of this stem that the run has come upon. Few stems have two. */
  majors: Set<string>;
}

const majorsByStem = perRun(() => new Map<string, Set<string>>());

export function parseSoname(name: string): Omit<Soname, 'majors'> | null {
  const match = /(?:^|\/)([^/]+\.so)\.(\d+)/.exec(name);
  return match && { stem: match[1] as string, major: match[2] as string };
}

export function noteSoname(run: Run, name: string): Soname | null {
  const parsed = parseSoname(name);
  if (!parsed) return null;
  const { stem, major } = parsed;
  return { stem, major, majors: memo(majorsByStem(run), stem, () => new Set<string>()).add(major) };
}

/** Equal for the copies that a wheel, which holds no links, has of one library. A process loads one of them. */
export function libraryKey({ path, file }: Located<LinkedFile>): string {
  return file.soname === null ? path : `${directoryOf(path)}/${file.soname}`;
}
