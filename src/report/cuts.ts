import { count } from '../support/words';

/** The first items whose sizes add up to no more than `budget`. The rest are never made. */
export function fitting<T>(items: readonly T[], budget: number, textOf: (item: T) => string): string[] {
  const kept: string[] = [];
  let left = budget;
  for (const item of items) {
    const text = textOf(item);
    // Bytes are never fewer than characters, so this holds whichever a platform counts.
    left -= Buffer.byteLength(text) + 1;
    if (left < 0) break;
    kept.push(text);
  }
  return kept;
}

export function cutNotice(amount: number, what: string): string {
  return `${count(amount, `more ${what} is`, `more ${what}s are`)} left out to fit this format. The JSON report has everything.`;
}
