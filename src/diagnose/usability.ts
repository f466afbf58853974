import { basename } from 'node:path';
import { isCheckedByItself } from '../linker/declared';
import { ENTRY_POINTS } from '../loader/hosts/profiles';
import { isBuiltForMusl } from '../loader/musl';
import type { Libc } from '../native/generated';
import { hasVersion, Query } from '../native/search';
import { isLinked, type Binary, type FileId, type Located } from '../native/types';
import { perRun, type Run } from '../run';
import { memo } from '../support/collections';
import { isWithin } from '../support/paths';
import { isBuildTarget } from '../targets/build-system';
import type { Target } from '../targets/types';
import { catalogOf, type CatalogFile } from './catalog';
import type { Offer, Wanted } from './offers';
import { overlapsOf } from './overlaps';
import type { Referrer } from './referrer';

/** Why a definition is no provider. The causes explain some of these; `unfit` is not worth a word. */
export type Objection =
  'fixed-address' | 'program' | 'twin' | 'hidden-reference' | 'hidden-in-link' | 'other-release' | 'plugin' | 'unfit';

/** Libraries that define other libraries' functions only to intercept them. */
const INTERPOSER =
  /^lib(?:(?:a|hwa|l|t|ub)san\b|clang_rt\.\w*(?:san|prof|scudo)|c_malloc_debug|memusage|fakeroot|faketime)/;

/** Such a compiler links against old copies of the system's libraries, which are not there to be loaded. */
const COMPILER_SYSROOT = /\/\w+(?:-\w+)?-linux-\w+\/(?:sysroot|libc)\//;
const EXTENSION_MODULE = /\.(?:(?:cpython|pypy)[\w-]*\.so|abi3\.so|node)$/;

export function isSanitizerName(name: string): boolean {
  return /^__\w*(?:san|sanitizer)_/.test(name);
}

export function isInCompilerSysroot({ settings: { sysroot } }: Run, path: string): boolean {
  return COMPILER_SYSROOT.test(path) && (sysroot === null || !isWithin(path, sysroot));
}

/** A toolkit's stubs are for linking on a machine without the driver. They must never be loaded. */
export function isStub(path: string): boolean {
  return path.includes('/stubs/');
}

/** The library that an offer is another release of: one of the referrer's link, or one that the fix is `adding` to it. */
export function releaseInLink(
  run: Run,
  { candidate: { path, isSystem }, file }: Offer,
  referrer: Referrer,
  adding: Located[],
): Located | null {
  if (referrer.linkLine.has(file.id) || file.kind === 'object') return null;
  const others = [...referrer.inLink.values(), ...adding].filter((it) => it.file !== referrer.file);
  // To compare all of a system's archive, we would have to read each of its members.
  const byNameOnly = catalogOf(run).isSystem(referrer.holder) || (isSystem && file.kind === 'archive');
  return overlapsOf(run).otherRelease({ path, file }, others, { byNameOnly });
}

export function objectionTo(
  run: Run,
  offer: Offer,
  wanted: Wanted,
  referrer: Referrer,
  rivals: Offer[],
): Objection | null {
  const { candidate, file, definition } = offer;
  if (!hasVersion(definition, wanted.version) || !sharesLibc(run, candidate, file, referrer)) return 'unfit';
  if (candidate.isSystem && isSystemInternal(run, offer, wanted)) return 'unfit';
  if (INTERPOSER.test(basename(candidate.path)) && !isSanitizerName(wanted.name)) return 'unfit';
  if (isInCompilerSysroot(run, candidate.path)) return 'unfit';
  if (isLinked(file) && wanted.hidden) return 'hidden-reference';
  if (referrer.present.has(file.id) || file === referrer.file) return 'unfit';
  if (isLinked(file)) {
    if (file.kind === 'executable') return 'program';
    if (isPlugin(run, offer)) return 'plugin';
    // Linking it would add no DT_NEEDED, and the loader would go on taking the other copy.
    return referrer.sonames.has(file.soname ?? '') ? 'twin' : null;
  }
  if (isHiddenInLink(run, offer, referrer)) return 'hidden-in-link';
  if (isPartOfAnother(run, offer, referrer, rivals)) return 'unfit';
  return referrer.intoSharedLibrary && definition.needsFixedAddress ? 'fixed-address' : null;
}

type CandidateFile = Pick<CatalogFile, 'path' | 'isSystem'>;

export function sharesLibc(run: Run, place: CandidateFile, file: Binary, { present, libc }: Referrer): boolean {
  return present.has(file.id) || isBuiltFor(run, libc, place, file);
}

export function isBuiltFor(run: Run, libc: Libc, { path, isSystem }: CandidateFile, file: Binary): boolean {
  const wantsMusl = libc === 'musl';
  if (isLinked(file) && isBuiltForMusl(file)) return wantsMusl;
  if (isLinked(file) && file.needed.some((name) => name === 'libc.so.6' || name.startsWith('ld-linux')))
    return !wantsMusl;
  // Other files do not tell, but the system's lie where their C library does.
  if (!isSystem) return true;
  const { root } = run.files;
  return wantsMusl === (path.includes('-musl/') || !root.isDirectory(root.locate('/lib64')));
}

function isSystemInternal(run: Run, { candidate: { path }, file, definition }: Offer, wanted: Wanted): boolean {
  if (file.kind === 'object' || (definition.version === 'GLIBC_PRIVATE' && wanted.version === null)) return true;
  if (file.kind !== 'archive') return false;
  return basename(path) === 'libc.a' || (definition.visibility === 'hidden' && catalogOf(run).hasSharedTwin(path));
}

const plugins = perRun((run) => ({
  entryPoints: new Query(run.session, 'prefixes', ENTRY_POINTS),
  known: new Map<FileId, boolean>(),
}));

/** An interpreter's own library has entry points too, but is named as a library. */
function isPlugin(run: Run, { candidate: { path }, file }: Offer): boolean {
  const { entryPoints, known } = plugins(run);
  return memo(known, file.id, () => {
    const isNamedAsLibrary = basename(path).startsWith('lib');
    if (EXTENSION_MODULE.test(path) || run.targets.targetOf(path)?.kind === 'module') return true;
    return !isNamedAsLibrary && entryPoints.searchNow([file]).length > 0;
  });
}

/** Whether it is in the code of a shared library that the link has, and that does not export it. */
function isHiddenInLink(run: Run, { candidate, file }: Offer, { graph, inLink }: Referrer): boolean {
  const owner = file.kind === 'object' ? run.targets.targetOf(candidate.path) : null;
  if (!graph || !isBuildTarget(owner)) return false;
  const holders = (owner.kind === 'objects' ? graph.containersOf(owner) : [owner]).filter(
    ({ kind }) => kind === 'shared',
  );
  const isInLink = (holder: Target): boolean =>
    [...inLink.values()].some((it) => isLinked(it.file) && run.targets.targetOf(it.path) === holder);
  return holders.some(isInLink) && (owner.kind !== 'objects' || !isCheckedByItself(graph, owner));
}

/** An object of a program or of a shared library cannot be had on its own: only what that library exports can. */
function isPartOfAnother(run: Run, { candidate, definition }: Offer, referrer: Referrer, rivals: Offer[]): boolean {
  const owner = run.targets.targetOf(candidate.path);
  if (!owner?.kind) return false;
  const isOwn = owner.name === referrer.target?.name && owner.tree === referrer.target.tree;
  if (isOwn) return referrer.file?.kind !== 'object';
  if (owner.kind === 'static' || owner.kind === 'objects') return false;
  if (owner.kind !== 'shared' || definition.visibility !== 'exported') return true;
  const isItsLibrary = (path: string): boolean => run.targets.targetOf(path)?.name === owner.name;
  const isLoaded = [...referrer.present.values()].some(({ path, file }) => isLinked(file) && isItsLibrary(path));
  return isLoaded || !rivals.some((rival) => isLinked(rival.file) && isItsLibrary(rival.candidate.path));
}
