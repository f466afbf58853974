/** For work that is awaited later, or never if other work fails first. Its own failure then ends no process. */
export function inBackground<T>(work: Promise<T>): Promise<T> {
  work.catch(() => undefined);
  return work;
}
