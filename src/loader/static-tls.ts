/**
 * Initial-exec code reaches a thread-local variable at a fixed offset from the thread pointer, so the variable's whole
 * block has to lie in the area that each thread gets at its start. glibc keeps a little of that spare for `dlopen`.
 * musl keeps none.
 */
import { basename } from 'node:path';
import { staticTlsUses } from '../native/binding';
import type { Run } from '../run';
import type { Bound } from './bound';
import type { Library } from './types';

/** `tls_static_surplus` with the default tunables. */
const SPARE_BYTES = 1664;
/** That of the thread control block, and so the least that the area has. */
const AREA_ALIGNMENT = 64;

/** Every program has the C library from its start, and a sanitizer's runtime works only if it has that too. */
const ALWAYS_AT_START = /^(?:libc\.so|ld-|lib(?:a|hwa|l|t|ub)san\.so|libclang_rt\.)/;

const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;
const after = (used: number, { file: { tls } }: Library): number => (tls ? roundUp(used + tls.size, tls.align) : used);

export function staticTlsOverflow(run: Run, { closure, load }: Bound): { holder: Library; reason: string } | null {
  const { scope, members, lenders, process } = closure;
  const isAtStart = (it: Library): boolean => lenders.includes(it) || ALWAYS_AT_START.test(it.file.soname ?? '');
  const atStart = scope.filter(isAtStart);
  const fresh = members.filter((member) => member.file.tls && !isAtStart(member));
  const used = atStart.reduce(after, 0);
  const alignment = Math.max(AREA_ALIGNMENT, ...atStart.map(({ file }) => file.tls?.align ?? 1));
  const room = process.search.rules.libc === 'glibc' ? roundUp(used + SPARE_BYTES, alignment) : used;
  const fit = (blocks: Library[]): boolean =>
    blocks.reduce(after, used) <= room && blocks.every(({ file }) => (file.tls?.align ?? 1) <= alignment);
  if (fit(fresh)) return null;

  const owners = new Set(staticTlsUses(run.session, load).map(([, owner]) => scope[owner]));
  const blocks = fresh.filter((member) => owners.has(member));
  const sizeOf = ({ file }: Library): number => file.tls?.size ?? 0;
  const [holder] = blocks.toSorted((a, b) => sizeOf(b) - sizeOf(a));
  if (!holder || fit(blocks)) return null;
  const others = blocks.filter((it) => it !== holder).map(({ path }) => basename(path));
  const need = `${sizeOf(holder)} bytes of static TLS${others.length > 0 ? `, beside that of ${others.join(', ')}` : ''}`;
  const lack =
    blocks.reduce(after, used) > room
      ? `dlopen has ${room - used} to give`
      : `dlopen aligns it to ${alignment} at most`;
  return { holder, reason: `needs ${need}, and ${lack}` };
}
