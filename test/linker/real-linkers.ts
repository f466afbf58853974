import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { needs } from '../support/tools';

export const PROGRAMS = { bfd: 'ld.bfd', gold: 'ld.gold', lld: 'ld.lld-19', mold: 'ld.mold' };

export const hasLinkers = () => needs(...Object.values(PROGRAMS), 'clang-19');

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Really links under each linker. `driver` is null for a bare linker command. */
export function realLinks(box, driver, words) {
  const lldDirectory = () => dirname(realpathSync(box.sh('command -v ld.lld-19').trim()));
  const start = (linker) => {
    if (!driver) return PROGRAMS[linker];
    return `${driver} -fuse-ld=${linker} ${linker === 'lld' ? `-B${lldDirectory()}` : ''}`;
  };
  const link = (linker) => box.try(`exec ${start(linker)} ${words.map(quoted).join(' ')} -o linked`);
  return Object.fromEntries(Object.keys(PROGRAMS).map((linker) => [linker, link(linker)]));
}

export function verdictsOf(links) {
  return Object.fromEntries(Object.entries(links).map(([linker, { ok }]) => [linker, ok ? 'links' : 'fails']));
}
