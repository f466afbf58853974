/** The extraction engine's requests and answers. `crates/symbols/src/link` describes each field. */
import type { ErrorCode } from '../model/errors';
import type { Session } from './session';
import type { FileId, StaticFile } from './types';

export type Mode = 'whole' | 'on-demand' | 'lend' | 'relink';

export interface JobInput {
  file: FileId;
  mode: Mode;
  soname: string | null;
  needs?: [name: string, input: number | null][];
  sharesNeeds?: boolean;
  excluded?: boolean;
}

export type Step = { read: number[] } | { need: string } | { want: string } | { keep: string } | { define: string };

/** The ways in which linkers differ while they resolve symbols. */
export interface Traits {
  /**
   * `in-place`: an archive is searched where it stands. `remembered`: a later reference takes the first member that was
   * on offer. `ranked`: every input is read first, and a name goes to its strongest, then earliest, definition.
   */
  archives: 'in-place' | 'remembered' | 'ranked';
  /** A COMMON symbol takes a member that defines it. */
  commonExtracts: boolean;
  needsIndex: boolean;
  /** Even a thin archive's members that nothing needs must be there. */
  opensEveryMember: boolean;
  /** `--whole-archive` fails on a member that is no object. */
  refusesNonObjects: boolean;
  /** A shared library's undefined symbols take members. */
  followsLibraryReferences: boolean;
  /** `--as-needed` judges a library where it stands. */
  forgetsUnneededLibraries: boolean;
  opensIndirectLibraries: boolean;
  /** Whose strong reference makes an error of a weak use of an undefined symbol. */
  strengthenedBy: 'anything' | 'objects' | 'nothing';
  /** An undefined hidden symbol is an error even if no relocation uses it. */
  hiddenNeedsNoUse: boolean;
  /** A hidden reference looks past a shared library's definition, or else binds to it and fails, weak or not. */
  hiddenImports: 'ignored' | 'fail-if-used' | 'fail';
  /** `--wrap` applies to a shared library's references too. */
  wrapsLibraries: boolean;
  /** Otherwise only an object's new undefined symbol makes the linker go round a group again. */
  librariesRestartGroups: boolean;
  weakLibraryReferencesExtract: boolean;
  /** `--wrap` applies once the members are chosen, and within the defining object too. */
  wrapsAfterwards: boolean;
  /** A duplicate that `--gc-sections` discards, or `--defsym` replaces, is no error. */
  collectsDuplicates: boolean;
  /** When `--gc-sections` keeps a section that `__start_NAME` can stand for. */
  boundedSections: 'always' | 'if-bounds-are-used' | 'never';
  /** A variable must be thread-local both where it is used and where it is defined, or in neither place. */
  matchesThreadLocals: boolean;
  readsGccLto: boolean;
  readsBitcode: boolean;
}

export interface Pattern {
  text: string;
  glob: boolean;
  demangled: boolean;
}

export interface Exports {
  all: boolean;
  listed: Pattern[];
  replaceableFunctions: boolean;
  replaceableData: boolean;
  global: Pattern[];
  local: Pattern[];
}

export type Use = 'short-address' | 'relative' | 'read-only-address' | 'local-exec';

export type Binding =
  | 'internal'
  | 'replaceable-function'
  | 'replaceable-data'
  | 'imported-function'
  | 'imported-data'
  | 'undefined'
  | 'undefined-weak';

export interface Job {
  inputs: JobInput[];
  steps: Step[];
  traits: Traits;
  wrapped: string[];
  provided: string[];
  exports: Exports;
  collectsSections: boolean;
  allowsDuplicates: boolean;
  refusedUses: [Use, Binding][];
  checksLoading: boolean;
}

export interface Site {
  input: number;
  member: string | null;
  function: string | null;
}

export interface Spelling {
  name: string;
  version: string | null;
}

export interface Undefined extends Spelling {
  hidden: boolean;
  weak: boolean;
  users: Site[];
  libraries: number[];
  inObject: boolean;
  strongInObject: boolean;
  firstInLibrary: boolean;
  passedOver: [reason: 'too-early' | 'dropped' | 'indirect' | 'not-exported', definition: Site] | null;
  collected: boolean;
}

export interface Duplicate extends Spelling {
  sites: Site[];
}

export type Objection = { site: Site } & (
  | { kind: 'no-index' | 'not-an-object' | 'missing-member' | 'gcc-lto' | 'bitcode' }
  | { kind: 'relocation'; use: Use; symbol: Spelling | null }
  | { kind: 'thread-local-mismatch'; symbol: Spelling }
);

export interface Outcome {
  undefined: Undefined[];
  duplicates: Duplicate[];
  refusals: Objection[];
  unloadable: Undefined[];
  damage: [input: number, error: { code: ErrorCode; message: string }][];
  joined: number[];
  dependencies: [user: number, definer: number][];
  fixedAddress: number[];
  uncompiled: number[];
  withDeviceCode: Site[];
  unmatchedExports: string[];
  importedRoots: [name: string, inObject: boolean][];
  missingLibraries: [neededBy: number, name: string][];
}

/** Jobs that share files are best run in one call, which numbers their names once. */
export function simulateLinks(session: Session, jobs: Job[]): Outcome[] {
  return session.call('simulateLinks', jobs);
}

export function simulateLink(session: Session, job: Job): Outcome {
  return simulateLinks(session, [job])[0] as Outcome;
}

/** The `-l` name of the C++ runtime that the files' symbols call for; null if they have no C++ symbol. */
export function findCxxRuntime(session: Session, files: StaticFile[]): 'stdc++' | 'c++' | null {
  return session.call(
    'findCxxRuntime',
    files.map((file) => file.id),
  );
}
