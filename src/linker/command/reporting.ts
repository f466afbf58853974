/** The findings for the selected linker's faults. Undefined symbols go on to diagnosis. */
import { basename } from 'node:path';
import type { Finding } from '../../model/report';
import { newFinding } from '../../model/results';
import { symbolNames } from '../../native/names';
import type { Run } from '../../run';
import { duplicateFindings, missingInputFindings } from '../findings';
import type { Fault, Judgement } from './faults';
import { Sentences, type Namer } from './sentences';

/** Demangles, in one call, every name that these judgements can mention. */
export function namerFor(run: Run, judgements: Judgement[]): Namer {
  const nameIn = (fault: Fault): string | undefined => {
    if (fault.kind === 'refusal') return 'symbol' in fault.objection ? fault.objection.symbol?.name : undefined;
    if (fault.kind === 'undefined-version' || fault.kind === 'assigned-import') return fault.name;
    return fault.kind === 'duplicate' ? fault.duplicate.name : 'symbol' in fault ? fault.symbol.name : undefined;
  };
  const faulty = judgements.flatMap(({ faults }) => faults.flatMap((fault) => nameIn(fault) ?? []));
  const unloadable = judgements.flatMap(({ outcome }) => outcome.unloadable.map(({ name }) => name));
  return symbolNames(run.session, [...faulty, ...unloadable]);
}

/** All but the undefined symbols. */
export function faultFindings(run: Run, { attempt, faults }: Judgement, artifact: string, nameOf: Namer): Finding[] {
  const { inputs, linker, trails } = attempt;
  const sentences = new Sentences(attempt, nameOf);
  const duplicates = faults.flatMap((fault) => (fault.kind === 'duplicate' ? fault.duplicate : []));
  const others = faults.flatMap((fault): Finding[] => {
    if ('symbol' in fault || fault.kind === 'duplicate' || fault.kind === 'missing-input') return [];
    const [what, advice] = sentences.of(fault);
    if (fault.kind === 'missing-dependency') {
      const referencedBy = [inputs.referenceAt({ input: fault.library, member: null, function: null })];
      const details = { advice, referencedBy, library: fault.name, searched: trails.get(fault.name) };
      return [newFinding('missing-library', artifact, `${what}.`, details)];
    }
    const message = `${what}, which ${linker} refuses.`;
    if ('name' in fault)
      return [newFinding('unlinkable-input', artifact, `${what}.`, { advice, symbol: nameOf(fault.name, null) })];
    if (fault.kind !== 'refusal')
      return [newFinding('unlinkable-input', artifact, message, { advice, subject: subjectOf(fault) })];
    const place = inputs.referenceAt(fault.objection.site);
    const subject = place.member === null ? place.path : `${place.path}(${place.member})`;
    return [newFinding('unlinkable-input', artifact, message, { advice, subject, referencedBy: [place] })];
  });
  return [
    ...missingInputFindings(inputs.missing, artifact),
    ...duplicateFindings(run, inputs, duplicates, () => artifact),
    ...others,
  ];
}

function subjectOf(fault: Fault & { kind: 'option' | 'script-command' | 'liberty' }): string {
  if (fault.kind === 'option') return fault.written;
  return fault.kind === 'liberty' ? (fault.path ?? fault.liberty) : `${fault.script}(${fault.keyword})`;
}

/** What could make the verdict wrong: unknown options, a script's layout, and what link-time optimisation may drop. */
export function unmodelledFindings({ attempt, outcome, faults }: Judgement, artifact: string): Finding[] {
  const warn = (subject: string, message: string): Finding =>
    newFinding('unmodelled-option', artifact, message, { subject });
  const uncompiled = new Set(outcome.uncompiled);
  const mayBeDropped = faults.some(
    (fault) => fault.kind === 'undefined' && fault.symbol.users.some(({ input }) => uncompiled.has(input)),
  );
  const optimised =
    'Link-time optimisation is not modelled: a reference in code that it removes as unused is no error.';
  return [
    ...[...attempt.command.unmodelled].map((option) => warn(option, `The linker option ${option} is not modelled.`)),
    ...[...attempt.layoutScripts].map((script) =>
      warn(script, `The SECTIONS command of ${basename(script)} is not modelled, but for the symbols that it defines.`),
    ),
    ...(mayBeDropped ? [warn('-flto', optimised)] : []),
  ];
}
