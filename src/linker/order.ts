import { groupBy } from '../support/collections';

/** Puts each item before those that it depends on, and otherwise keeps the given order. A cycle is cut somewhere. */
export function usersFirst<T>(items: T[], dependencies: [user: T, definer: T][]): T[] {
  const usersOf = groupBy(dependencies, ([, definer]) => definer);
  const unseen = new Set(items);
  const order: T[] = [];
  for (const start of items) {
    const stack = [{ item: start, isReady: false }];
    for (let top = stack.pop(); top; top = stack.pop()) {
      if (top.isReady) order.push(top.item);
      else if (unseen.delete(top.item)) {
        stack.push({ item: top.item, isReady: true });
        for (const [user] of [...(usersOf.get(top.item) ?? [])].reverse()) stack.push({ item: user, isReady: false });
      }
    }
  }
  return order;
}
