// Generated from the Rust types of crates/addon/src/calls.rs by `npm run build`. Do not edit.

export interface Calls {
  listDirectory: { request: [string, WalkOptions]; answer: Listing };
  openFiles: { request: [Array<string>, Depth]; answer: Array<OrRefusal<number>> };
  parseFiles: { request: [Array<number>, Depth]; answer: Array<OrRefusal<null>> };
  requireObjects: { request: [Array<number>, null]; answer: Array<OrRefusal<null>> };
  describeFiles: { request: Array<number>; answer: Array<OrRefusal<Facts>> };
  listVersions: { request: number; answer: FileVersions };
  measureStaticFiles: { request: Array<number>; answer: number };
  bindLoads: { request: [Array<Load>, null]; answer: Array<OrRefusal<Binding>> };
  listUnmetReferences: { request: number; answer: Array<BoundReference> };
  findKeepingReferences: { request: [Load, Array<[number, number]>]; answer: Array<BoundReference | null> };
  listStaticTlsUses: { request: Load; answer: Array<[number, number]> };
  listVersionedReferences: { request: [Load, number]; answer: Array<BoundReference> };
  simulateLinks: { request: Array<LinkJob>; answer: Array<LinkOutcome> };
  findCxxRuntime: { request: Array<number>; answer: CxxRuntime | null };
  findDuplicates: { request: DuplicateSearch; answer: DuplicatesFound };
  findDroppedInitializers: { request: [LinkJob, Array<number>]; answer: Array<DroppedInitializer> };
  findHeldState: { request: [LinkJob, Array<KnownState>]; answer: Array<HeldState> };
  surveyDevices: { request: [Array<[number, SurveyDepth]>, Array<string>]; answer: Array<OrRefusal<Survey | null>> };
  siftDeviceProviders: { request: [Array<number>, null]; answer: Array<OrRefusal<boolean>> };
  linkDevices: { request: DeviceLinkRequest; answer: DeviceLink };
  findDeviceDefinitions: { request: [Array<number>, DeviceSearch]; answer: Array<OrRefusal<Array<DeviceDefinition>>> };
  matchDeviceDefinitions: { request: [Array<number>, Array<string>]; answer: Array<OrRefusal<Array<DeviceMatch>>> };
  layOutBundles: { request: [Array<string>, null]; answer: Array<OrRefusal<BundleLayout | null>> };
  unpackBundles: { request: [Array<BundlePart>, null]; answer: Array<OrRefusal<Unpacked>> };
  cancelUnpacking: { request: null; answer: null };
  removeDirectory: { request: string; answer: null };
  prepareQuery: { request: Question; answer: number };
  searchFiles: { request: [Array<number>, [number, boolean]]; answer: Array<OrRefusal<Hits>> };
  countOverlaps: { request: [number, Array<number>]; answer: Array<number> };
  readImports: { request: [Array<number>, null]; answer: Array<OrRefusal<Imports>> };
  findUnmetUses: {
    request: [Array<[number, Array<number>]>, Array<string>];
    answer: Array<OrRefusal<Array<UnmetUse>>>;
  };
  locateReferences: {
    request: [Array<ReferencesOfFile>, LocateOptions];
    answer: Array<OrRefusal<Array<ReferenceOrigin>>>;
  };
  demangleNames: { request: Array<string>; answer: Array<string | null> };
  outlineNames: { request: Array<string>; answer: Array<Outline> };
  readLoaderCache: { request: string; answer: Array<[string, string]> };
  describeProcessor: { request: null; answer: Processor };
}

export type ArchiveSearch = 'in-place' | 'remembered' | 'ranked';

export type Awaiting = {
  member: string | null;
  toolchain: Toolchain;
  /** Whether a host link alone would leave its kernels unregistered with nothing undefined. */
  silent: boolean;
  hasKernels: boolean;
  /** Whether a host link of its file alone would leave its device link's symbols undefined. */
  isUnserved: boolean;
};

export type Binding = {
  unmet: Array<UnmetOf>;
  /** The artifact's strong references that only a file which is neither listed nor granted meets. */
  indirect: Array<BoundReference>;
  /** Listed libraries that nothing binds to. */
  unused: Array<number>;
  versions: Array<LackingVersions>;
};

export type BoundReference = {
  name: string;
  version: string | null;
  /** The library that the version is needed from. */
  library: string | null;
  binder: number | null;
};

/** When `--gc-sections` keeps a section that `__start_NAME` can stand for. */
export type BoundedSections = 'always' | 'if-bounds-are-used' | 'never';

/** How the work on one bundle can be shared. */
export type BundleLayout = {
  /** How much there is to unpack. A compressed tar file does not say, so this is then a guess. */
  bytes: number;
  /** The numbers of the members that go to each thread. A tar file has one part, null, since it is one stream. */
  parts: Array<Array<number> | null>;
};

export type BundlePart = {
  path: string;
  /** One of the parts of its layout. */
  members: Array<number> | null;
  /** Where to put them. */
  directory: string;
};

export type CxxRuntime = 'stdc++' | 'c++';

export type Definition = {
  member: string | null;
  name: string;
  version: string | null;
  /** Whether it meets a reference to the plain name. */
  isDefault: boolean;
  visibility: Visibility;
  /** It may be repeated, as inline functions and templates are. */
  weak: boolean;
  /** Whether it lies in an object that cannot go into a shared library. */
  needsFixedAddress: boolean;
};

/** How much of a file to read when it is opened. The rest is read on demand. */
export type Depth = 'headers' | 'dynamic' | 'symbols' | 'tables' | 'members';

export type DeviceDefinition = {
  /** Its position among the wants. */
  want: number;
  member: string | null;
  obstacle: DeviceObstacle;
};

export type DeviceLink = {
  unresolved: Array<DeviceLinkError>;
  duplicates: Array<DeviceLinkError>;
  /** Pairs of an input and a searched library that meets one of its references. */
  uses: Array<[number, number]>;
  /** Inputs whose code a link needs and we cannot read, with its encoding. That link gets no verdict. */
  opaque: Array<[number, string]>;
  damage: Array<[number, FileError]>;
  /** Of a command, every object with device code. */
  objects: Array<DeviceObject>;
};

export type DeviceLinkError = {
  name: string;
  arch: string;
  toolchain: Toolchain;
  /** The input that holds the symbol, or that brought in the library member that does. */
  input: number;
  places: Array<DeviceSite>;
};

export type DeviceLinkInput = {
  /** Null for a file of which only the `needs` are known. */
  file: number | null;
  needs: Array<DeviceSymbol>;
  /** For a library that is searched, the members that the host link takes. Null where all are linked. */
  taken: Array<string> | null;
};

export type DeviceLinkRequest = {
  inputs: Array<DeviceLinkInput>;
  architectures: Array<string>;
  /** Null for a link unit. */
  linker: DeviceLinker | null;
  /** The vendor's libraries that are at hand. Null for a link that gets none but its inputs. */
  runtime: Array<number> | null;
};

/** How a command's device linker works. */
export type DeviceLinker = { toolchain: Toolchain; keeps: KeptCode };

export type DeviceMatch = { pattern: number; likeness: Likeness; member: string | null; name: string; arch: string };

/** What became of one object. */
export type DeviceObject = {
  site: DeviceSite;
  isMerged: boolean;
  /** Another input is the result of a device link that took it. */
  isPrelinked: boolean;
  /** Those of its relocatable code. */
  architectures: Array<string>;
  /** The link's architectures for which it has no code. */
  lacks: Array<string>;
  /** The host symbols that it leaves to a device link. */
  needs: Array<string>;
  /** Those that it defines, being the result of one. */
  defines: Array<string>;
};

/** What stands between a definition and the link that wants it, the least first. */
export type DeviceObstacle = 'none' | 'other-arch' | 'prelinked' | 'linked' | 'local' | 'other-toolchain';

export type DeviceSearch = {
  wants: Array<DeviceSymbol>;
  /** Whether to look into linked code too, which explains a fault and never mends one. */
  linked: boolean;
};

export type DeviceSite = { input: number; member: string | null };

/** A symbol that one device link lacks. */
export type DeviceSymbol = { name: string; arch: string; toolchain: Toolchain };

export type DroppedInitializer = {
  input: number;
  member: string;
  /** The object that it would construct, or else the function. */
  name: string;
};

export type Duplicate = { sites: Array<Site>; name: string; version: string | null };

export type DuplicatePair = {
  /** In load order. */
  files: [number, number];
  /** Those in which the harm is done. */
  processes: Array<number>;
  states: Array<DuplicateState>;
};

/** Files are cited by their position in `files`. */
export type DuplicateSearch = { files: Array<SearchedFile>; processes: Array<ProcessScopes>; known: Array<KnownState> };

export type DuplicateState = {
  harm: Harm;
  name: string;
  /** The source file, where the name is a static one. */
  source: string | null;
  /** A global name of the same object, by which its archive can be found. */
  marker: string | null;
  /** With `registered-twice`, the function or variable that both constructors reach. */
  registry: string | null;
  /** The entry of `known` that applies. */
  known: number | null;
};

export type DuplicatesFound = {
  pairs: Array<DuplicatePair>;
  /** The files whose full symbol table could not be read. */
  damage: Array<[number, FileError]>;
};

/** What a caller may need to tell apart, beyond the code. */
export type ErrorDetail =
  | { kind: 'other-machine'; machine: string }
  | { kind: 'debug-file' }
  | { kind: 'package' }
  | { kind: 'zeroed' }
  | { kind: 'git-lfs' }
  | { kind: 'permission-denied' }
  | { kind: 'link-loop' }
  | { kind: 'name-too-long' };

/** Which of the output's definitions other files can see, and replace. */
export type Exports = {
  /** Otherwise only those that a library refers to, or that `listed` matches, are exported. */
  all: boolean;
  listed: Array<Pattern>;
  replaceableFunctions: boolean;
  replaceableData: boolean;
  /** A version script's patterns. */
  global: Array<Pattern>;
  local: Array<Pattern>;
  /** The versions that the output defines; none if a definition may have any. */
  versions: Array<string> | null;
};

/** What TypeScript needs to know of a file to make its decisions. It holds no symbols. */
export type Facts =
  | ({ kind: 'shared-library' } & LinkedFacts)
  | ({ kind: 'executable' } & LinkedFacts)
  | { kind: 'archive'; id: number; size: number }
  | { kind: 'object'; id: number; size: number };

/** Why a file could not be read. The message names the structure at fault; the caller knows the file. */
export type FileError = { code: RefusalCode; message: string };

export type FileVersions = { defined: Array<string>; needed: Array<VersionNeeds> };

export type Filter = {
  name: string;
  /** `DT_AUXILIARY` rather than `DT_FILTER`. */
  optional: boolean;
};

/** The most telling first. */
export type Harm = 'mixed-releases' | 'constructed-twice' | 'registered-twice' | 'split';

/** Something in a member that must not exist twice in a process. */
export type HeldState = {
  input: number;
  member: string | null;
  name: string;
  /** Whether a constructor builds or registers it, which does harm even where all references reach one copy. */
  isConstructed: boolean;
  known: number | null;
};

/** What comes of a hidden reference to a name that a shared library defines. */
export type HiddenImports = 'ignored' | 'fail-if-used' | 'fail';

export type Hits = Array<Definition> | Array<Referenced> | Array<PatternMatch> | Array<Relative>;

export type Imports = {
  cxxRuntime: CxxRuntime | null;
  /** False if it certainly has nothing to do with GPUs. */
  mayUseDevices: boolean;
};

export type Inspection =
  'compact-relocations' | 'many-output-sections' | 'dwarf64' | 'type-units' | 'gcc-lto-sections' | 'old-version-only';

export type JobInput = {
  file: number;
  mode: Mode;
  /** The name under which the output would need a shared library. */
  soname: string | null;
  /** A shared library's `DT_NEEDED` names, each with the input that it leads to. */
  needs?: Array<[string, number | null]>;
  /** `--copy-dt-needed-entries`: objects may use those libraries too. */
  sharesNeeds?: boolean;
  /** `--exclude-libs`: none of its definitions is exported. */
  excluded?: boolean;
};

export type KeptCode = 'all' | 'kernels' | 'launched-kernels';

export type KnownState = {
  /** Variables whose address is an identity, so that two copies are wrong even if they are private. */
  identities: Array<NamePattern>;
  /** Functions that stand for state behind them: all callers must reach one file's. */
  entryPoints: Array<string>;
  /** Functions that refuse to register one thing twice. */
  registrars: Array<string>;
  /** Variables that record their own registration, so that it is repeated only for a second copy. */
  records: Array<NamePattern>;
  /** Objects that are known to bear a second construction. */
  harmless: Array<NamePattern>;
  /** What a file's dynamic names hold if it deals in this state through a C interface. */
  interface: string | null;
};

/** What the file at `holder` needs, and the library that is loaded as `name` does not define. */
export type LackingVersions = {
  holder: number;
  name: string;
  library: number;
  /** Null if the library has no version information at all. */
  versions: Array<string> | null;
};

export type Language = 'hip' | 'cuda' | 'openmp' | 'sycl';

export type Libc = 'glibc' | 'musl';

/** How a definition matches a pattern; the earlier, the better. */
export type Likeness = 'literal' | 'overload' | 'unqualified' | 'glob';

/** One link, under one linker. */
export type LinkJob = {
  inputs: Array<JobInput>;
  steps: Array<LinkStep>;
  traits: Traits;
  wrapped: Array<string>;
  /** What the linker defines if no input does. */
  provided: Array<string>;
  exports: Exports;
  collectsSections: boolean;
  allowsDuplicates: boolean;
  refusedUses: Array<[Use, Resolution]>;
  /** Whether to work out what the output would lack when it is loaded. */
  checksLoading: boolean;
  /** What else to look for in the inputs. */
  inspections?: Array<Inspection>;
};

export type LinkOutcome = {
  undefined: Array<Undefined>;
  duplicates: Array<Duplicate>;
  refusals: Array<LinkRefusal>;
  /** What the output and its libraries would lack at load time. */
  unloadable: Array<Undefined>;
  /** The inputs that could not be read. */
  damage: Array<[number, FileError]>;
  /** The inputs as they came to join the link. One that gave members at several times is repeated. */
  joined: Array<number>;
  /** Each input that uses another's definitions, with that other. */
  dependencies: Array<[number, number]>;
  /** The inputs that gave code which a shared library cannot hold. */
  fixedAddress: Array<number>;
  /** The inputs that gave code which is compiled at link time. */
  uncompiled: Array<number>;
  /** The objects and members taken that may hold GPU code. */
  withDeviceCode: Array<Site>;
  /** The members taken that are linked files, which the linkers that go by the index accept. */
  linkedMembers: Array<Site>;
  /** The names that a version script spells out, and that nothing defines. */
  unmatchedExports: Array<string>;
  unknownVersions: Array<UnknownVersion>;
  /** Each `name@V` that takes a library's default version, where the plain names alone would not lead to that library. */
  loneDefaultVersions: Array<Spelling>;
  /** What the objects taken hold that some linker refuses. */
  features: Array<[ObjectFeature, Site]>;
  /** Where the job's inspections found something. */
  inspected: Array<[Inspection, Site]>;
  /** The command line's names that only a shared library defines, each with whether an object lists it too. */
  importedRoots: Array<[string, boolean]>;
  /** Each `DT_NEEDED` name that the linker looked for in vain, behind the library that lists it. */
  missingLibraries: Array<[number, string]>;
};

export type LinkRefusal = { site: Site } & (
  | { kind: 'no-index' }
  | { kind: 'not-an-object' }
  | { kind: 'missing-member' }
  | { kind: 'gcc-lto' }
  | { kind: 'bitcode' }
  | { kind: 'relocation'; use: Use; resolution: Resolution; symbol: Spelling | null }
  | { kind: 'thread-local-mismatch'; symbol: Spelling }
);

export type LinkStep =
  { read: Array<number> } | { need: string } | { want: string } | { keep: string } | { define: string };

export type LinkedFacts = {
  id: number;
  interpreter: string | null;
  soname: string | null;
  needed: Array<string>;
  filters: Array<Filter>;
  rpath: string | null;
  runpath: string | null;
  /** `DF_1_NODEFLIB` */
  noDefaultDirectories: boolean;
  /** glibc refuses to load such a file as a library. */
  markedExecutable: boolean;
  /** The section headers lie past the end of the file. */
  cutShort: boolean;
  /** It certainly has no `.symtab`. */
  stripped: boolean;
  tls: Tls | null;
  /** Empty for nearly every file. */
  traits: Array<LoadTrait>;
};

/** Each list is sorted. Links to directories are not followed, so a walk stays below its root and ends. */
export type Listing = {
  files: Array<string>;
  links: Array<string>;
  /** FIFOs, sockets and devices. */
  others: number;
  unreadable: Array<[string, FileError]>;
};

/** One artifact's load. Files are cited by their position in `scope`. */
export type Load = {
  libc: Libc;
  scope: Array<number>;
  artifact: number;
  /** The artifact and all that it needs, whose references must be met. Null stands for the whole scope. */
  members: Array<number> | null;
  /** The libraries that the artifact lists. */
  listed: Array<number>;
  /** Files that it may rely on without listing them, such as its host. */
  granted: Array<number>;
  /** The names that a file's soname does not settle, each with the file that is loaded under it. */
  aliases: Array<[string, number | null]>;
};

/** What makes some loader treat a file otherwise than by its libraries and symbols. */
export type LoadTrait =
  | 'initial-exec'
  | 'executable-stack'
  | 'unmarked-relr'
  | 'misaligned'
  | 'crowded-segments'
  | 'sub-page-alignment'
  | 'no-dlopen'
  | 'set-id';

export type LocateOptions = {
  /** The sysroot, or `/`. */
  root: string;
  /** Whether to scan a file that has neither a symbol table nor debug information, for the functions that it exports. */
  scansStripped: boolean;
};

export type Mode = 'whole' | 'on-demand' | 'lend' | 'relink';

export type NamePattern = {
  prefix: string;
  suffix: string;
  /** Parts that rule a name out. */
  unless: Array<string>;
};

export type ObjectFeature =
  | 'executable-stack'
  | 'unknown-section-type'
  | 'writable-merge-section'
  | 'huge-section'
  | 'dependent-libraries'
  | 'group-after-members'
  | 'thread-local-common'
  | 'version-twice'
  | 'narrow-relocation'
  | 'size-relocation'
  | 'large-model-tls';

export type OrRefusal<T> = T | Refusal;

export type Outline = {
  /** `vtable`, `typeinfo`, `guard variable`, `non-virtual thunk`...; the other fields then describe the subject. */
  special: string | null;
  /** The components, without template arguments or ABI tags: `acme`, `Box`, `operator<<`. */
  path: Array<string>;
  /** The name with template arguments and tags, without return type or parameters. */
  qualified: string;
  /** `(int, char const*) const`; none for data and C names. */
  parameters: string | null;
};

export type Pattern = {
  text: string;
  glob: boolean;
  /** From an `extern "C++"` block. */
  demangled: boolean;
};

export type PatternMatch = {
  /** The index of the pattern. */
  pattern: number;
  likeness: Likeness;
  member: string | null;
  name: string;
  version: string | null;
  /** Whether it meets a reference to the plain name. */
  isDefault: boolean;
  visibility: Visibility;
  /** It may be repeated, as inline functions and templates are. */
  weak: boolean;
  /** Whether it lies in an object that cannot go into a shared library. */
  needsFixedAddress: boolean;
};

/** The files that load together. */
export type ProcessScopes = {
  libc: Libc;
  /** The order of lookup for each file that is opened. A file's references bind in the first scope that has it. */
  scopes: Array<Array<number>>;
};

export type Processor = {
  /** The x86-64 microarchitecture level, from 1 to 4. */
  level: number;
  intel: boolean;
};

export type Question =
  | { exact: Array<string> }
  | { listed: Array<string> }
  | { prefixes: Array<string> }
  | { references: Array<string> }
  | { demangled: Array<string> }
  | { patterns: Array<string> }
  | { relatives: Array<string> }
  | { namesakes: Array<string> };

export type Reason = 'too-early' | 'dropped' | 'indirect' | 'not-exported';

export type ReferenceOrigin = { function: string | null; source: SourceLine | null };

export type Referenced = { member: string | null; name: string };

export type ReferencesOfFile = { file: number; references: Array<WantedReference> };

/** Why one item of a batch has no answer. */
export type Refusal = { code: RefusalCode; message: string; detail: ErrorDetail | null };

/** The report's error codes that reading a file can give. */
export type RefusalCode =
  | 'not-found'
  | 'unreadable'
  | 'empty'
  | 'truncated'
  | 'malformed'
  | 'not-a-binary'
  | 'unsupported'
  | 'limit-exceeded'
  | 'internal';

export type Relative = {
  /** The index of the name that it resembles. */
  wanted: number;
  resemblance: Resemblance;
  member: string | null;
  name: string;
  version: string | null;
  /** Whether it meets a reference to the plain name. */
  isDefault: boolean;
  visibility: Visibility;
  /** It may be repeated, as inline functions and templates are. */
  weak: boolean;
  /** Whether it lies in an object that cannot go into a shared library. */
  needsFixedAddress: boolean;
};

export type Resemblance = 'same-name' | 'same-scope';

/** Where a used symbol ends up. */
export type Resolution =
  | 'internal'
  | 'replaceable-function'
  | 'replaceable-data'
  | 'imported-function'
  | 'imported-data'
  | 'protected-function'
  | 'protected-data'
  | 'absolute'
  | 'replaceable-absolute'
  | 'undefined'
  | 'undefined-weak';

/** A linked file, the link that makes it, or both. */
export type SearchedFile = {
  file: number | null;
  /** It stands in for a file that is stripped or does not exist yet. */
  link?: LinkJob;
  /** Whether a build tree builds it. */
  isBuilt?: boolean;
};

/** An input, or a place in it. */
export type Site = {
  input: number;
  member: string | null;
  /** Demangled. */
  function: string | null;
};

export type SourceLine = { file: string; line: number };

export type Spelling = { name: string; version: string | null };

/** Whose strong reference turns a weak use of an undefined symbol into an error. */
export type Strengthening = 'anything' | 'objects' | 'nothing';

export type Survey = {
  devices: Array<string>;
  /** The requested architectures that none of the code runs on. */
  uncovered: Array<string>;
  /** The architectures of device links that left an empty image, although the file has kernels. */
  emptied: Array<string>;
  /** The architectures of the relocatable code that a linked file carries along. */
  compiled: Array<string>;
  /** The file, or its members, that count on a device link and have not had one. */
  awaiting: Array<Awaiting>;
  /** Whether some member has no device code. */
  hasPlainObjects: boolean;
  error: FileError | null;
};

/** How much of a file to read. */
export type SurveyDepth = 'index' | 'members' | 'symbols';

/** A block of thread-local storage. */
export type Tls = { size: number; align: number };

export type Toolchain = {
  language: Language;
  /** Clang's new offload driver, whose device link takes only its own objects. */
  newDriver: boolean;
};

/** How linkers differ. `src/native/link.ts` explains each row, and `src/linker/command/linkers.ts` has the table. */
export type Traits = {
  archives: ArchiveSearch;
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
  strengthenedBy: Strengthening;
  /** An undefined hidden symbol is an error even if no relocation uses it. */
  hiddenNeedsNoUse: boolean;
  /** A hidden reference looks past a shared library's definition, or else binds to it and fails, weak or not. */
  hiddenImports: HiddenImports;
  /** `--wrap` applies once the members are chosen, and within the defining object too. */
  wrapsAfterwards: boolean;
  /** `--wrap` applies to a shared library's references too. */
  wrapsLibraries: boolean;
  /** Otherwise only an object's new undefined symbol makes the linker go round a group again. */
  librariesRestartGroups: boolean;
  weakLibraryReferencesExtract: boolean;
  /** Where definitions are ranked: what keeps an `--as-needed` library, beside an object's strong reference. */
  weakReferencesKeepLibraries: boolean;
  librariesKeepLibraries: boolean;
  /** A member is extracted for a name that an object after it defines too. */
  membersOutrankLaterObjects: boolean;
  /** A duplicate that `--gc-sections` discards is no error. */
  collectsDuplicates: boolean;
  /** When `--gc-sections` keeps a section that `__start_NAME` can stand for. */
  boundedSections: BoundedSections;
  /** A variable must be thread-local both where it is used and where it is defined, or in neither place. */
  matchesThreadLocals: boolean;
  readsGccLto: boolean;
  readsBitcode: boolean;
};

export type Undefined = {
  hidden: boolean;
  /** As the linker merges the references. */
  weak: boolean;
  /** The objects whose kept sections cannot do without it. */
  users: Array<Site>;
  /** The shared libraries with a strong reference, in link order. */
  libraries: Array<number>;
  /** Whether any object lists it, used or not, and whether one does so strongly. */
  inObject: boolean;
  strongInObject: boolean;
  firstInLibrary: boolean;
  /** A definition that the link has passed over. */
  passedOver: [Reason, Site] | null;
  /** Whether that is the output's own, and `--gc-sections` discards it. */
  collected: boolean;
  name: string;
  version: string | null;
};

/** A definition of `name@V` or `name@@V`, where no version script has `V`. */
export type UnknownVersion = { site: Site; symbol: Spelling; isDefault: boolean; hidden: boolean };

/** The strong references of one file that nothing meets. */
export type UnmetOf = {
  holder: number;
  /** For [`unmet_references`]. It is the same in every load in which the file lacks the same. */
  list: number;
};

export type UnmetUse = {
  name: string;
  version: string | null;
  hidden: boolean;
  member: string | null;
  /** Demangled. */
  function: string | null;
  mayHaveLine: boolean;
};

/** Names are relative, and have no `.` or empty part. */
export type Unpacked = {
  files: Array<string>;
  /** The symlinks, each with its target as the bundle has it. None of them is made. */
  links: Array<[string, string]>;
  /** How many members were not worth writing. */
  others: number;
};

export type Use = 'short-address' | 'relative' | 'read-only-address' | 'local-exec';

/** The versions that one library must define for the file to load. */
export type VersionNeeds = { library: string; versions: Array<string> };

export type Visibility = 'exported' | 'hidden' | 'local';

export type WalkOptions = {
  recursive: boolean;
  /** Leaves out files whose name shows that they are no library, object or program. */
  likelyBinariesOnly: boolean;
};

export type WantedReference = {
  name: string;
  member: string | null;
  /** The demangled function, where a link has told already which of an object's references counts. */
  function: string | null;
};
