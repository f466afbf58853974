/** A `Map` or a `WeakMap`. */
type Cache<K, V> = { get(key: K): V | undefined; has(key: K): boolean; set(key: K, value: V): unknown };

/** The value under `key`, computed and stored on first use. */
export function memo<K, V>(cache: Cache<K, V>, key: K, compute: (key: K) => V): V {
  const known = cache.get(key);
  if (known !== undefined || cache.has(key)) return known as V;
  const value = compute(key);
  cache.set(key, value);
  return value;
}

/** Groups keep the order in which their keys first appear. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  listed(items).forEach((item) => {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  });
  return groups;
}

export function unique<T>(items: Iterable<T>): T[] {
  return Array.isArray(items) && items.length < 2 ? (items as T[]).slice() : [...new Set(items)];
}

/** The first item for each key. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  const all = listed(items);
  if (all.length < 2) return all.slice();
  const first = new Map<unknown, T>();
  all.forEach((item) => {
    const key = keyOf(item);
    if (!first.has(key)) first.set(key, item);
  });
  return [...first.values()];
}

/** By code unit, so that an order never depends on the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** Unlike `push(...items)`, takes any number of items. */
export function append<T>(list: T[], items: Iterable<T>): void {
  listed(items).forEach((item) => list.push(item));
}

const MAX_ARGUMENTS = 10_000;

/** Like `flat`, which V8 does several times slower. */
export function concatenated<T>(lists: readonly (readonly T[])[]): T[] {
  if (lists.length <= MAX_ARGUMENTS) return ([] as T[]).concat(...lists);
  const all: T[] = [];
  lists.forEach((list) => append(all, list));
  return all;
}

/** Until V8 optimises a function, which few of ours live to see, `forEach` is much quicker than `for…of`. */
function listed<T>(items: Iterable<T>): T[] {
  return Array.isArray(items) ? (items as T[]) : [...items];
}

/** Computes its value on the first call, and keeps it. */
export function once<T>(compute: () => T): () => T {
  let result: { value: T } | null = null;
  return () => (result ??= { value: compute() }).value;
}

/** The starts, and all that `next` leads to from them, nearest first. */
export function reachable<T>(starts: Iterable<T>, next: (item: T) => T[]): Set<T> {
  const reached = new Set(starts);
  const add = (item: T): unknown => reached.add(item);
  reached.forEach((item) => next(item).forEach(add));
  return reached;
}
