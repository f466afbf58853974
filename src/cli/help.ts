import { Command as Program } from 'commander';
import type { Command } from '../model/report';
import { cliOptions, COMMANDS } from './grammar';

const ABOUT =
  'Finds the references that a library, program or link unit leaves unsatisfied, says why, and names the missing ' +
  'target and the edit. Nothing that is checked is run.';

const EXIT_STATUS = `Exit status:
  0  nothing at or above --fail-on
  1  findings
  2  bad usage, or some input could not be checked`;

/** The help for one command, or for the whole program. */
export function helpText(topic: Command | null): string {
  const shown = topic ?? 'check';
  const program = new Program(topic ? `linkcheck ${topic}` : 'linkcheck')
    .usage(`[options] ${COMMANDS[shown].operands}`)
    .description(topic ? COMMANDS[topic].summary : ABOUT)
    .helpOption(false)
    .configureHelp({ helpWidth: 110 });
  for (const { option, only } of cliOptions()) if (only?.includes(shown) ?? true) program.addOption(option);

  const sections = [program.helpInformation().trimEnd()];
  if (topic === null) sections.push(commandList());
  const others = Object.values(COMMANDS).flatMap((spec) => (spec === COMMANDS.check ? [] : spec.examples.slice(0, 1)));
  const examples = [...COMMANDS[shown].examples, ...(topic ? [] : others)];
  return `${[...sections, ['Examples:', ...examples].join('\n  '), EXIT_STATUS].join('\n\n')}\n`;
}

function commandList(): string {
  const lines = Object.entries(COMMANDS).map(([name, spec]) => `${name} ${spec.operands}`.padEnd(25) + spec.summary);
  return ['Commands (each has its own --help):', ...lines].join('\n  ');
}
