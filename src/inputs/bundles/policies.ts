/** What a bundle may expect of the system that it is installed on. The tags' figures are those of auditwheel 6.8. */
import { basename, dirname } from 'node:path';
import type { Confinement, Run } from '../../run';
import { memo } from '../../support/collections';
import { isWithin } from '../../support/paths';
import { ceilingsOf, manylinuxGlibc } from '../../support/symbol-versions';
import type { Installation, InstalledBundle } from './installation';

const GLIBC = 'ld-linux-x86-64.so.2 libc.so.6 libm.so.6 libdl.so.2 librt.so.1 libpthread.so.0 libutil.so.1 libanl.so.1';
const MUSL = ['ld-musl-x86_64.so.1', 'libc.so', 'libc.musl-x86_64.so.1'];

/** By the minor version of glibc 2 from which a manylinux tag allows them. */
const MANYLINUX: [since: number, sonames: string][] = [
  [5, `${GLIBC} libnsl.so.1 libresolv.so.2`],
  [5, 'libgcc_s.so.1 libstdc++.so.6 libatomic.so.1 libz.so.1'],
  [5, 'libX11.so.6 libXext.so.6 libXrender.so.1 libICE.so.6 libSM.so.6 libGL.so.1'],
  [5, 'libglib-2.0.so.0 libgobject-2.0.so.0 libgthread-2.0.so.0'],
  [12, 'libexpat.so.1'],
  [24, 'libmvec.so.1'],
];

/** With the subdirectories for newer processors. `/usr/local` is this machine's, and not the system's. */
const SYSTEM_DIRECTORY = /^(?:\/usr)?\/lib(?:64|\/x86_64-linux-\w+)?(?:\/glibc-hwcaps\/[^/]+)?$/;

/** Whether every system that the bundle is meant for has this library, be it absent from this one. */
export function isGuaranteed({ tags }: InstalledBundle, library: string): boolean {
  const name = isSystemPath(library) ? basename(library) : library;
  if (!tags?.policy) return MUSL.includes(name) || GLIBC.split(' ').includes(name);
  const glibc = manylinuxGlibc(tags.policy);
  if (glibc === null) return MUSL.includes(name) || name === 'libz.so.1';
  return MANYLINUX.some(([since, sonames]) => since <= glibc && sonames.split(' ').includes(name));
}

export function isSystemPath(path: string): boolean {
  return SYSTEM_DIRECTORY.test(dirname(path));
}

/** The newest versions that the tag lets a file require of this library. One that the wheel brings has no ceiling. */
export function tagCeilings(bundle: InstalledBundle, library: string): string[] {
  const policy = bundle.tags?.policy ?? '';
  const hasCeilings = manylinuxGlibc(policy) !== null && isGuaranteed(bundle, library);
  return hasCeilings ? memo(ceilingsByBundle, bundle, () => ceilingsOf([policy])) : [];
}

const ceilingsByBundle = new WeakMap<InstalledBundle, string[]>();

/** A bundle's file finds what is installed with it, what `--library-path` names, and what it may expect of the system. */
export function confinementOf(run: Run, { root, environment, owners, checked }: Installation): Confinement {
  const { sysroot, libraryPath } = run.settings;
  const granted = [root, environment ?? [], libraryPath ?? []].flat();
  const isOfSystem = (path: string): boolean =>
    isSystemPath(sysroot !== null && sysroot !== '/' && isWithin(path, sysroot) ? path.slice(sysroot.length) : path);
  // An archive's file may be reached through a link to its directory.
  const ownerOf = (path: string): InstalledBundle | undefined =>
    owners.get(path) ?? (isWithin(path, root) && checked[0]?.tags === null ? checked[0] : undefined);
  return {
    admits(requester, name) {
      const bundle = ownerOf(requester);
      if (!bundle) return null;
      const mayExpect = !bundle.tags?.policy || isGuaranteed(bundle, name);
      return (path) => (isOfSystem(path) ? mayExpect : granted.some((directory) => isWithin(path, directory)));
    },
    ceilings(path, library) {
      const bundle = ownerOf(path);
      return bundle ? tagCeilings(bundle, library) : [];
    },
    libcRelease(path) {
      const policy = ownerOf(path)?.tags?.policy ?? '';
      const [glibc, musl] = [manylinuxGlibc(policy), /^musllinux_(\d+)_(\d+)/.exec(policy)];
      // musllinux wheels are built on the last patch release of their series, and count on it.
      return glibc !== null ? [2, glibc] : musl && [Number(musl[1]), Number(musl[2]), Infinity];
    },
  };
}
