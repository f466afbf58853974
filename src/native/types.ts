import type { ErrorCode } from '../model/errors';

/** A file in the run's native store. Threads race for the numbers, so no order may depend on them. */
export type FileId = number;

/** How much of a file to read at once; the rest is read on demand. */
export type Depth = 'headers' | 'symbols' | 'tables' | 'members';

/** Why a file cannot be read. */
export interface Refusal {
  code: ErrorCode;
  message: string;
  /** An ELF file for another machine, which searches pass over. */
  foreign: boolean;
}

export interface LinkedFile {
  id: FileId;
  kind: 'shared-library' | 'executable';
  interpreter: string | null;
  soname: string | null;
  needed: string[];
  /** `DT_FILTER`, or `DT_AUXILIARY` where optional. */
  filters: { name: string; optional: boolean }[];
  rpath: string | null;
  runpath: string | null;
  /** `DF_1_NODEFLIB` */
  noDefaultDirectories: boolean;
  /** glibc refuses to load such a file as a library. */
  markedExecutable: boolean;
  /** The section headers lie past the end of the file. */
  cutShort: boolean;
  /** The versions that it defines; null if it lacks even `DT_VERSYM`. */
  versions: string[] | null;
  /** Without the weak needs, about which the loader only warns. */
  versionNeeds: { library: string; versions: string[] }[];
}

export interface StaticFile {
  id: FileId;
  kind: 'archive' | 'object';
  size: number;
}

/** One object stands for a file, whatever paths lead to it. */
export type Binary = LinkedFile | StaticFile;

/** A file, and the path by which it was reached. */
export interface Located<File extends Binary = Binary> {
  path: string;
  file: File;
}

export function isRefusal(outcome: unknown): outcome is Refusal {
  return typeof outcome === 'object' && outcome !== null && 'foreign' in outcome;
}

export function isLinked(file: Binary): file is LinkedFile {
  return file.kind === 'shared-library' || file.kind === 'executable';
}

export function isLocatedLinked(located: Located): located is Located<LinkedFile> {
  return isLinked(located.file);
}
