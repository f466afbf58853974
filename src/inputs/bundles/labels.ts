/** Puts the names that the user knows in place of the scratch directory's, wherever a result has one. */
import { memo } from '../../support/collections';

const MAX_PATH = 4096;

export class Labels {
  private readonly known = new Map<unknown, unknown>();

  constructor(
    private readonly root: string,
    private readonly labels: ReadonlyMap<string, string>,
  ) {}

  /** Each path in the text, by the longest part of it that has a label. */
  text(text: string): string {
    const start = text.indexOf(this.root);
    if (start < 0) return text;
    for (let end = Math.min(text.length, start + MAX_PATH); end >= start + this.root.length; end--) {
      const label = /\w/.test(text[end] ?? '') ? undefined : this.labels.get(text.slice(start, end));
      if (label !== undefined) return text.slice(0, start) + label + this.text(text.slice(end));
    }
    return text;
  }

  /** A copy of plain data. A list that was shared stays shared, and what holds no such path stays the same object. */
  data<T>(value: T): T {
    if (typeof value === 'string')
      return value.includes(this.root) ? (memo(this.known, value, () => this.text(value)) as T) : value;
    if (typeof value !== 'object' || value === null) return value;
    if (!Array.isArray(value)) return this.record(value as Record<string, unknown>) as T;
    return value.length === 0 ? value : (memo(this.known, value, () => this.list(value)) as T);
  }

  private list(items: unknown[]): unknown[] {
    const copy = items.map((item) => this.data(item));
    return copy.every((item, index) => item === items[index]) ? items : copy;
  }

  private record(fields: Record<string, unknown>): object {
    let copy = fields;
    for (const key in fields) {
      const given = fields[key];
      const item = given === null ? given : this.data(given);
      if (item === given) continue;
      if (copy === fields) copy = { ...fields };
      copy[key] = item;
    }
    return copy;
  }
}
