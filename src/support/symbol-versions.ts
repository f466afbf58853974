/** Symbol versions such as `GLIBC_2.28`, and the ceilings that `--max-version` and manylinux tags set for them. */
import { uniqueBy } from './collections';

export interface SymbolVersion {
  family: string;
  numbers: number[];
}

/** `name`, or `name@version`. */
export function versionedName({ name, version }: { name: string; version: string | null }): string {
  return version === null ? name : `${name}@${version}`;
}

/** Those of the C and C++ runtimes and of zlib, which a system brings with it. */
const SYSTEM_FAMILIES = [
  'GLIBC',
  'GLIBCXX',
  'CXXABI',
  'CXXABI_TM',
  'GCC',
  'ZLIB',
  'LIBATOMIC',
  'GOMP',
  'OMP',
  'GFORTRAN',
];

/** Versions that have no number, with the release that brought them. */
const UNNUMBERED = new Map([
  ['GLIBC_ABI_DT_RELR', 'GLIBC_2.36'],
  ['GLIBC_ABI_DT_X86_64_PLT', 'GLIBC_2.43'],
  ['GLIBC_ABI_GNU2_TLS', 'GLIBC_2.43'],
  ['CXXABI_FLOAT128', 'CXXABI_1.3.9'],
]);

/** What auditwheel 6.8 allows on x86-64, up to each minor version of glibc 2. `0` allows no version of the family. */
const MANYLINUX: [glibc: number, glibcxx: string, cxxabi: string, gcc: string, zlib: string, atomic: string][] = [
  [5, '3.4.8', '1.3.1', '4.2.0', '0', '0'],
  [12, '3.4.13', '1.3.3', '4.3.0', '1.2.2.4', '0'],
  [17, '3.4.19', '1.3.7', '4.8.0', '1.2.5.2', '0'],
  [26, '3.4.22', '1.3.10', '4.8.0', '1.2.5.2', '1.2'],
  [28, '3.4.24', '1.3.11', '7.0.0', '1.2.9', '1.2'],
  [31, '3.4.28', '1.3.12', '7.0.0', '1.2.9', '1.2'],
  [34, '3.4.29', '1.3.13', '7.0.0', '1.2.9', '1.2'],
  [36, '3.4.30', '1.3.13', '12.0.0', '1.2.9', '1.2'],
  [38, '3.4.30', '1.3.13', '12.0.0', '1.2.12', '1.2'],
  [41, '3.4.33', '1.3.15', '14.0.0', '1.2.12', '1.2'],
];
const OLD_TAGS: Record<string, number> = { 1: 5, 2010: 12, 2014: 17 };

export function parseVersion(name: string): SymbolVersion | null {
  const [, family, numbers] = /^(.+?)_(\d+(?:[._]\d+)*)[a-z]?$/.exec(UNNUMBERED.get(name) ?? name) ?? [];
  if (family === undefined || numbers === undefined) return null;
  return { family: family.toUpperCase(), numbers: numbers.split(/[._]/).map(Number) };
}

export function isPast(version: SymbolVersion | null, ceiling: SymbolVersion | null): boolean {
  if (!version || version.family !== ceiling?.family) return false;
  const differences = version.numbers.map((number, place) => number - (ceiling.numbers[place] ?? 0));
  return (differences.find((difference) => difference !== 0) ?? 0) > 0;
}

export function isSystemFamily(family: string): boolean {
  return SYSTEM_FAMILIES.includes(family);
}

/** The minor version of glibc 2 that a tag such as `manylinux_2_28_x86_64` or `manylinux2014` stands for. */
export function manylinuxGlibc(tag: string): number | null {
  const [, old, minor] = /^manylinux(?:(1|2010|2014)|_2[._](\d+))(?:_x86_64)?$/i.exec(tag) ?? [];
  return minor === undefined ? (OLD_TAGS[old ?? ''] ?? null) : Number(minor);
}

/** One ceiling for each family, the first given. A manylinux tag stands for several; one that is too new to know, for glibc's. */
export function ceilingsOf(given: string[]): string[] {
  const ceilings = given.flatMap((it) => {
    const minor = manylinuxGlibc(it);
    if (minor === null) return isSystemFamily(parseVersion(it)?.family ?? '') ? it.toUpperCase() : it;
    const [, glibcxx, cxxabi, gcc, zlib, atomic] = MANYLINUX.find(([glibc]) => glibc >= minor) ?? [];
    const others = [`GLIBCXX_${glibcxx}`, `CXXABI_${cxxabi}`, `GCC_${gcc}`, `ZLIB_${zlib}`, `LIBATOMIC_${atomic}`];
    return [`GLIBC_2.${minor}`, ...(glibcxx === undefined ? [] : others)];
  });
  return uniqueBy(ceilings, (ceiling) => parseVersion(ceiling)?.family);
}
