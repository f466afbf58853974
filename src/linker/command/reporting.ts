/** The findings for the selected linker's faults. Undefined symbols go on to diagnosis. */
import { basename } from 'node:path';
import type { Finding, Reference } from '../../model/report';
import { newFinding } from '../../model/results';
import type { KnownCause, Unresolved, UnresolvedSymbol } from '../../model/unresolved';
import type { Undefined } from '../../native/link';
import { symbolNames } from '../../native/names';
import { isLinked } from '../../native/types';
import type { Run } from '../../run';
import { groupBy, unique } from '../../support/collections';
import { listOf } from '../../support/words';
import { duplicateFindings, followsFromMissing, missingInputFindings } from '../findings';
import type { Fault, Judgement } from './faults';
import { Sentences, type Namer } from './sentences';

/** Demangles, in one call, every name that these judgements can mention. */
export function namerFor(run: Run, judgements: Judgement[]): Namer {
  const nameIn = (fault: Fault): string | undefined => {
    if (fault.kind === 'refusal') return 'symbol' in fault.objection ? fault.objection.symbol?.name : undefined;
    if (fault.kind === 'undefined-version') return fault.name;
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
    if (fault.kind === 'undefined-version')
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

/** An unmet reference: that of the output's own objects, or with `library` that of a shared library. */
export interface Unmet {
  symbol: Undefined;
  library: number | null;
}

export function unmetIn({ faults }: Judgement): Unmet[] {
  return faults.flatMap((fault) =>
    'symbol' in fault ? { symbol: fault.symbol, library: fault.kind === 'undefined' ? null : fault.library } : [],
  );
}

export function unloadableIn({ outcome }: Judgement): Unmet[] {
  return outcome.unloadable.map((symbol) => ({
    symbol,
    library: symbol.users.length > 0 ? null : (symbol.libraries[0] ?? null),
  }));
}

/** One entry for each file that a fix would be for: the output, and each library that lacks something of its own. */
export function toUnresolved(judgement: Judgement, unmet: Unmet[], artifact: string, nameOf: Namer): Unresolved[] {
  const { inputs, command } = judgement.attempt;
  const scope = unique(inputs.list.filter(({ placement }) => placement.word !== undefined).map(({ path }) => path));
  const isMusl = inputs.list.some(({ file }) => isLinked(file) && file.soname === 'libc.so');
  // Where the provider is on the command line, or is the output, it is the command that has to change.
  const holderOf = ({ symbol, library }: Unmet): string =>
    library === null || symbol.passedOver !== null ? artifact : inputs.at(library).path;
  const describe = ({ symbol, library }: Unmet): UnresolvedSymbol => {
    const sites = library === null ? symbol.users : [{ input: library, member: null, function: null }];
    const referencedBy = sites.map((site) => inputs.referenceAt(site));
    const { name, version, hidden } = symbol;
    return { name, version, hidden, referencedBy, known: knownCause(judgement, symbol, referencedBy, nameOf) };
  };
  return [...groupBy(unmet, holderOf)].map(([holder, same]) => ({
    artifact,
    holder,
    intoSharedLibrary: holder !== artifact || command.kind === 'shared',
    libc: isMusl ? 'musl' : 'glibc',
    scope,
    symbols: same.map(describe),
  }));
}

function knownCause(
  judgement: Judgement,
  symbol: Undefined,
  users: Reference[],
  nameOf: Namer,
): KnownCause | undefined {
  const { inputs, linker } = judgement.attempt;
  if (symbol.passedOver === null) {
    const dependencies = judgement.faults.filter((fault) => fault.kind === 'missing-dependency');
    const ofUser = dependencies.filter(({ library }) => inputs.at(library).path === users[0]?.path);
    return followsFromMissing([...ofUser, ...inputs.missing]);
  }
  const [reason, site] = symbol.passedOver;
  const { path, member } = inputs.referenceAt(site);
  const library = inputs.at(site.input).placement.word ?? basename(path);
  const user = listOf(unique(users.map((it) => basename(it.path))), 1);
  const early = `${library} is on the command line, but before ${user}, which needs it.`;
  switch (reason) {
    case 'too-early':
      return {
        cause: 'link-order',
        advice: `${early} The linker (${linker}) searches an archive only where it stands.`,
        providers: [{ path, member }],
      };
    case 'dropped':
      return {
        cause: 'link-order',
        advice: `${early} Under --as-needed, ${linker} drops a library that nothing before it needs.`,
        providers: [{ path, member }],
      };
    case 'not-exported': {
      const advice = `${user} needs what ${basename(path)} defines, but the output does not export it. Give it default visibility, and keep it out of a version script's local list and of --exclude-libs.`;
      return {
        cause: 'not-exported',
        advice,
        nearMisses: [{ path, member, symbol: nameOf(symbol.name, symbol.version) }],
      };
    }
    case 'indirect':
      return undefined;
  }
}
