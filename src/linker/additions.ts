import { toolchainOfRegistration } from '../device';
import type { Libc } from '../native/generated';
import { simulateLink, type LinkOutcome, type Spelling } from '../native/link';
import type { Run } from '../run';
import { unique } from '../support/collections';
import { versionedName } from '../support/symbol-versions';
import { LinkInputs, everythingAs } from './link-inputs';
import { usersFirst } from './order';
import { lendRuntime, plainJob, systemDirectories } from './runtime';

export interface Additions {
  wanted: Spelling[];
  /** Archives, loose objects and shared libraries to add. */
  libraries: string[];
  /** The files in the link already. The first, if it is a linked file, is the one that is linked again. */
  present: string[];
  libc: Libc;
}

export interface Plan {
  /** The libraries that contribute, in an order that works at the end of a bfd command; a cycle repeats an archive. */
  order: string[];
  /** What the members taken need, and nothing gives. */
  unmet: (Spelling & { hidden: boolean; neededBy: string })[];
  /** The libraries of which a member taken is not position-independent. */
  fixedAddress: string[];
}

/** Works out what adding libraries to a link does for the symbols that it lacks. */
export function planAdditions(run: Run, additions: Additions): Plan {
  const first = link(run, additions, unique(additions.libraries));
  const contributors = unique(first.plan.order);
  const sorted = usersFirst(contributors, first.dependencies);
  const isSorted = sorted.every((path, index) => path === contributors[index]);
  if (isSorted && first.plan.order.length === contributors.length) return first.plan;
  // In another order other members may be taken, so only a second link can tell that it is no worse.
  const second = link(run, additions, sorted).plan;
  return second.unmet.length <= first.plan.unmet.length ? second : first.plan;
}

/** Links the libraries as one group, as bfd would, and so learns in which rounds each of them gives something. */
function link(
  run: Run,
  { wanted, present, libc }: Additions,
  libraries: string[],
): { plan: Plan; dependencies: [string, string][] } {
  const inputs = new LinkInputs(run, systemDirectories(run));
  for (const symbol of wanted) inputs.steps.push({ want: versionedName(symbol) });
  present.forEach((path, index) => inputs.addPath(path, everythingAs(index === 0 ? 'relink' : 'lend')));
  lendRuntime(run, inputs, libc, null);
  inputs.beginGroup();
  for (const word of libraries) inputs.addPath(word, { ...everythingAs('on-demand'), word });
  // An added library must be opened even where its soname is one that is lent.
  for (const input of inputs.list) input.soname = null;

  const job = plainJob(inputs, { archives: 'in-place', forgetsUnneededLibraries: true });
  const outcome = simulateLink(run.session, { ...job, allowsDuplicates: true });
  const libraryOf = (input: number): string => inputs.at(input).placement.word ?? '';
  const order = outcome.joined.map(libraryOf).filter((path, index, all) => path !== '' && path !== all[index - 1]);
  return {
    plan: { order, unmet: unmetIn(outcome, libraryOf), fixedAddress: unique(outcome.fixedAddress.map(libraryOf)) },
    dependencies: outcome.dependencies.map(([user, definer]) => [libraryOf(user), libraryOf(definer)]),
  };
}

/** The registration symbols of relocatable device code are for the device link to define. */
function unmetIn(outcome: LinkOutcome, libraryOf: (input: number) => string): Plan['unmet'] {
  return outcome.undefined.flatMap(({ name, version, hidden, users: [user] }) =>
    user && toolchainOfRegistration(name) === null ? [{ name, version, hidden, neededBy: libraryOf(user.input) }] : [],
  );
}
