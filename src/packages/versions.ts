import { compareText } from '../support/collections';

/** Whether a version meets a pkg-config constraint, such as `>= 1.2`. */
export function satisfies(actual: string, operator: string, wanted: string): boolean {
  const order = compareVersions(actual, wanted);
  if (operator === '!=') return order !== 0;
  return operator.includes(order === 0 ? '=' : order < 0 ? '<' : '>');
}

/** RPM's order, which pkg-config uses: runs of digits or letters in turn, numbers above words, `~` below all. */
function compareVersions(a: string, b: string): number {
  const [left = [], right = []] = [a, b].map((version) => version.match(/\d+|[a-z]+|~/gi) ?? []);
  const rank = (part: string | undefined): number =>
    part === '~' ? 0 : part === undefined ? 1 : /\d/.test(part) ? 3 : 2;
  for (let index = 0; index < Math.max(left.length, right.length); index++) {
    const [x, y] = [left[index], right[index]];
    const order = rank(x) - rank(y) || (rank(x) === 3 ? Number(x) - Number(y) : compareText(x ?? '', y ?? ''));
    if (order !== 0) return order;
  }
  return 0;
}
