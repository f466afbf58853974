export interface DependencyPath<T> {
  /** From the start to the goal. */
  chain: T[];
  /** Everything on any way from the start to the goal, both included. */
  between: T[];
}

/**
 * How `start` depends on `goal`, if it does. Generated graphs also list what a target inherits, so the chain takes
 * the smallest steps: those are edges that someone wrote.
 */
export function dependencyPath<T>(start: T, goal: T, dependenciesOf: (node: T) => T[]): DependencyPath<T> | null {
  const nextStep = new Map<T, T | null>();
  const finishOrder = new Map<T, number>();
  const rank = (node: T): number => finishOrder.get(node) ?? -1;
  const enter = (node: T): { node: T; dependencies: T[]; visited: number } => ({
    node,
    dependencies: node === goal ? [] : dependenciesOf(node),
    visited: 0,
  });

  const seen = new Set([start]);
  const stack = [enter(start)];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const dependency = top.dependencies[top.visited++];
    if (dependency === undefined) {
      stack.pop();
      const [step = null] = top.dependencies.filter((node) => nextStep.has(node)).sort((a, b) => rank(b) - rank(a));
      if (step !== null || top.node === goal) nextStep.set(top.node, step);
      finishOrder.set(top.node, finishOrder.size);
    } else if (!seen.has(dependency)) {
      seen.add(dependency);
      stack.push(enter(dependency));
    }
  }

  if (!nextStep.has(start)) return null;
  const chain: T[] = [];
  for (let node: T | null = start; node !== null; node = nextStep.get(node) ?? null) chain.push(node);
  return { chain, between: [...nextStep.keys()] };
}
