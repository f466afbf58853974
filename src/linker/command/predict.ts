import { LINKERS, type Linker } from '../../model/report';
import { simulateLinks, type Outcome } from '../../native/link';
import type { Run } from '../../run';
import { Attempt } from './attempt';
import type { LinkCommand } from './command';
import { judge, type Judgement } from './faults';
import { invocationOf } from './invocation';
import { parseCommand } from './parse';

export interface Prediction {
  command: LinkCommand;
  /** The linker whose errors are reported. */
  selected: Judgement;
  all: Judgement[];
}

/** What each linker would make of a command. */
export async function predict(run: Run, words: string[]): Promise<Prediction> {
  const invocation = await invocationOf(run, words);
  const command = parseCommand(invocation, run.settings.cwd);
  command.linksDeviceCode = invocation.linksDeviceCode;
  const chosen: Linker = run.settings.linker ?? invocation.linker;
  const attempts = LINKERS.map((linker) => new Attempt(run, command, linker, { detailed: linker === chosen }));
  const all = judgeAll(run, attempts);
  return { command, all, selected: all[LINKERS.indexOf(chosen)] as Judgement };
}

export function judgeAll(run: Run, attempts: Attempt[]): Judgement[] {
  const jobs = attempts.map(({ job }) => job);
  const outcomes = simulateLinks(run.session, jobs);
  return attempts.map((attempt, index) => judge(attempt, outcomes[index] as Outcome));
}
