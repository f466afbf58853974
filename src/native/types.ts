import type { Facts, Refusal } from './generated';

export type { Depth, Refusal } from './generated';

/** A file in the run's native store. Threads race for the numbers, so no order may depend on them. */
export type FileId = number;

export type LinkedFile = Extract<Facts, { kind: 'shared-library' | 'executable' }>;
export type StaticFile = Extract<Facts, { kind: 'archive' | 'object' }>;

/** One object stands for a file, whatever paths lead to it. */
export type Binary = LinkedFile | StaticFile;

/** A file, and the path by which it was reached. */
export interface Located<File extends Binary = Binary> {
  path: string;
  file: File;
}

export function isRefusal(outcome: unknown): outcome is Refusal {
  if (typeof outcome !== 'object' || outcome === null) return false;
  return (outcome as Partial<Refusal>).detail !== undefined && (outcome as Partial<Refusal>).code !== undefined;
}

export function isLinked(file: Binary): file is LinkedFile {
  return file.kind === 'shared-library' || file.kind === 'executable';
}

export function isLocatedLinked(located: Located): located is Located<LinkedFile> {
  return isLinked(located.file);
}
