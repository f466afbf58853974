/** Says why a command links under some linkers and fails under others. */
import type { Finding, Linker } from '../../model/report';
import { newFinding } from '../../model/results';
import type { Undefined } from '../../native/link';
import { groupBy, unique } from '../../support/collections';
import { listOf } from '../../support/words';
import { unlistedNeed, type Fault, type Judgement } from './faults';
import { Sentences, type Namer } from './sentences';

/** `predicate` gives its verb as `singular|plural`. */
function say(linkers: Linker[], predicate: string): string {
  const agreed = predicate.replace(/(\w+)\|(\w+)/, (_, one: string, several: string) =>
    linkers.length > 1 ? several : one,
  );
  return `${listOf(linkers)} ${agreed}`;
}

/** Groups the linkers of which the same can be said. */
function sayOfEach(judgements: Judgement[], predicateOf: (judgement: Judgement) => string): string[] {
  return [...groupBy(judgements, predicateOf)].map(([predicate, same]) => say(linkersOf(same), predicate));
}

function linkersOf(judgements: Judgement[]): Linker[] {
  return judgements.map(({ attempt }) => attempt.linker);
}

function strictness(fault: Fault): string {
  if (fault.kind === 'option') return 'does|do not know it';
  if (fault.kind === 'missing-dependency') return 'opens|open the libraries of libraries, to check their symbols';
  if (fault.kind === 'missing-input') return 'looks|look no further';
  const reason = 'symbol' in fault ? fault.symbol.passedOver?.[0] : undefined;
  if (reason === 'too-early') return 'searches|search an archive only where it stands';
  if (reason === 'dropped') return 'drops|drop an --as-needed library that nothing before it needs';
  if (fault.kind === 'library-undefined') return "checks|check a shared library's references";
  return 'refuses|refuse that';
}

/** Why a linker that links does not mind another's fault. */
function leniency(fault: Fault, strict: Judgement, { attempt, outcome }: Judgement): string {
  if (fault.kind === 'missing-dependency') return 'does|do not';
  if (fault.kind === 'missing-input') return 'has|have other places to look';
  if (fault.kind === 'duplicate')
    return attempt.model.traits.collectsDuplicates && attempt.command.collectsSections
      ? 'collects|collect unused sections before looking for duplicates'
      : 'takes|take only one of them';
  if (!('symbol' in fault)) return 'accepts|accept it';
  const same = outcome.undefined.find(({ name }) => name === fault.symbol.name);
  if (same && fault.kind === 'library-undefined') return whyUnchecked(same, attempt);
  const reason = fault.symbol.passedOver?.[0];
  if (reason === 'too-early' && attempt.model.traits.archives !== 'in-place')
    return 'remembers|remember earlier archives';
  if (reason === 'dropped') return 'decides|decide that only at the end';
  if (attempt.model.traits.archives === strict.attempt.model.traits.archives || same) return 'does|do not need it';
  return 'chooses|choose other archive members or sections';
}

function whyUnchecked({ libraries: [library], passedOver }: Undefined, attempt: Judgement['attempt']): string {
  if (attempt.model.checksLibraries === 'never') return 'never makes|make that check';
  const unlisted = library === undefined ? undefined : unlistedNeed(attempt, library);
  if (unlisted === undefined || passedOver?.[0] === 'not-exported') return 'does|do not check that';
  return `skips|skip that check because ${unlisted}, which the library needs, is not on the command line`;
}

/** None if the linkers agree. Each failing linker's first fault is explained. */
export function linkerDependence(all: Judgement[], artifact: string, nameOf: Namer): Finding[] {
  const [failing, linking] = [all.filter(({ fails }) => fails), all.filter(({ fails }) => !fails)];
  if (failing.length === 0 || linking.length === 0) return [];
  const explained = failing.flatMap((judgement) => {
    const [fault] = judgement.faults;
    const [what, remedy] = fault ? new Sentences(judgement.attempt, nameOf).of(fault) : [];
    return fault && what && remedy ? [{ judgement, fault, what, remedy }] : [];
  });
  const reasons = [...groupBy(explained, ({ what }) => what)].flatMap(([what, same]) => {
    const [first] = same;
    if (!first) return [];
    const strict = say(linkersOf(same.map(({ judgement }) => judgement)), strictness(first.fault));
    const lenient = sayOfEach(linking, (other) => leniency(first.fault, first.judgement, other));
    return `${what}: ${[strict, ...lenient].join('; ')}.`;
  });
  const verdicts = `It fails under ${listOf(linkersOf(failing))} but links under ${listOf(linkersOf(linking))}.`;
  const advice = unique(explained.map(({ remedy }) => remedy)).join(' ') || null;
  return [newFinding('linker-dependent', artifact, [verdicts, ...reasons].join(' '), { advice })];
}
