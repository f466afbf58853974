/** Decides which of the engine's facts make one linker fail. */
import { toolchainOfMark } from '../../device';
import type { Duplicate, Objection, Outcome, Undefined } from '../../native/link';
import { isLinked } from '../../native/types';
import type { MissingInput } from '../inputs';
import type { Attempt } from './attempt';
import type { Liberty } from './linkers';

export type Fault =
  /** An object's reference, or with `source` one that the command or a script makes. */
  | { kind: 'undefined'; symbol: Undefined; source: string | null }
  /** A shared library's reference. */
  | { kind: 'library-undefined'; symbol: Undefined; library: number }
  | { kind: 'duplicate'; duplicate: Duplicate }
  | { kind: 'refusal'; objection: Objection }
  | { kind: 'missing-input'; missing: MissingInput }
  | { kind: 'missing-dependency'; name: string; library: number }
  | { kind: 'option'; written: string }
  | { kind: 'script-command'; keyword: string; script: string }
  | { kind: 'liberty'; liberty: Liberty; path: string | null }
  | { kind: 'undefined-version' | 'assigned-import'; name: string };

export interface Judgement {
  attempt: Attempt;
  outcome: Outcome;
  faults: Fault[];
  fails: boolean;
}

export function judge(attempt: Attempt, outcome: Outcome): Judgement {
  const { linksDeviceCode } = attempt.command;
  const undefinedSymbols = outcome.undefined.filter(({ name }) => !(linksDeviceCode && toolchainOfMark(name)));
  const references = undefinedSymbols.flatMap((symbol) => referenceFaults(attempt, symbol));
  const faults: Fault[] = [
    ...commandFaults(attempt),
    ...attempt.inputs.missing.map((missing): Fault => ({ kind: 'missing-input', missing })),
    ...outcome.refusals.map((objection): Fault => ({ kind: 'refusal', objection })),
    ...dependencyFaults(outcome, references),
    ...references,
    ...outcome.duplicates.map((duplicate): Fault => ({ kind: 'duplicate', duplicate })),
    ...versionFaults(attempt, outcome),
    ...assignmentFaults(attempt, outcome),
  ];
  return { attempt, outcome, faults, fails: faults.length + attempt.inputs.errors.length + outcome.damage.length > 0 };
}

function commandFaults({ command, model, scriptCommands, inputs, makesProgram }: Attempt): Fault[] {
  const namesLoader = ['dynamic-linker', 'I'].some((option) => command.options.has(option));
  const isTakenForStatic = command.startsStatic && makesProgram && !namesLoader;
  const faults: Fault[] = [];
  for (const [name, written] of command.options)
    if (model.refusedOptions.has(name)) faults.push({ kind: 'option', written });
  for (const [keyword, script] of scriptCommands)
    if (model.refusedScriptCommands.has(keyword)) faults.push({ kind: 'script-command', keyword, script });
  const take = (liberty: Liberty, path: string | null): void => {
    if (model.refusedLiberties.includes(liberty)) faults.push({ kind: 'liberty', liberty, path });
  };
  for (const liberty of command.liberties) take(liberty, null);
  for (const { path, file, placement } of inputs.list.filter(({ placement }) => placement.word !== undefined)) {
    if (file.kind === 'executable' && file.markedExecutable) take('executable-input', path);
    if (isLinked(file) && (placement.archivesOnly || command.kind === 'relocatable')) take('shared-in-static', path);
    else if (isLinked(file) && isTakenForStatic) take('shared-after-static-start', path);
  }
  return faults;
}

function referenceFaults(attempt: Attempt, symbol: Undefined): Fault[] {
  const { command } = attempt;
  if (command.kind === 'relocatable') return [];
  const isAllowed = (command.allowsUndefined ?? !attempt.makesProgram) || command.onlyWarnsOfUndefined;
  // Neither a hidden reference nor one to a version can be left for the loader to bind.
  const cannotWait = symbol.hidden || symbol.version !== null || symbol.passedOver?.[0] === 'indirect';
  const isIgnored = attempt.model.excusesHidden && (command.onlyWarnsOfUndefined || command.ignoresUndefined);
  if (symbol.users.length > 0 && (!isAllowed || cannotWait) && !isIgnored)
    return [{ kind: 'undefined', symbol, source: null }];
  const source = symbol.passedOver?.[0] === 'not-exported' ? undefined : attempt.required.get(symbol.name);
  if (source !== undefined) return [{ kind: 'undefined', symbol, source }];
  const library = checkedLibrary(attempt, symbol);
  return library === undefined ? [] : [{ kind: 'library-undefined', symbol, library }];
}

/** The first library whose unmet reference this linker objects to. */
function checkedLibrary(attempt: Attempt, symbol: Undefined): number | undefined {
  const { model, command } = attempt;
  const { libraries, passedOver, collected } = symbol;
  if (passedOver?.[0] === 'not-exported' && model.checksExports !== 'with-libraries')
    return model.checksExports === 'in-executables' && attempt.makesProgram && !collected ? libraries[0] : undefined;
  if (!attempt.checksLibraries || command.onlyWarnsOfUndefined || model.checksLibraries === 'never') return undefined;
  if (passedOver?.[0] !== 'not-exported' && (symbol.weak || isLeftToObjects(attempt, symbol))) return undefined;
  return libraries.find(
    (library) => model.checksLibraries === 'always' || unlistedNeed(attempt, library) === undefined,
  );
}

function isLeftToObjects(
  { model, command }: Attempt,
  { inObject, strongInObject, firstInLibrary }: Undefined,
): boolean {
  const applies = {
    'if-first-or-strong': !firstInLibrary || strongInObject,
    'unless-collecting': !command.collectsSections,
    'if-weak': !strongInObject,
  };
  return inObject && applies[model.leavesNamesToObjects];
}

/** A library that this one needs, and that is not on the command line. */
export function unlistedNeed({ inputs, listedSonames }: Attempt, library: number): string | undefined {
  const { file } = inputs.at(library);
  return isLinked(file) ? file.needed.find((name) => !listedSonames.has(name)) : undefined;
}

/** bfd only warns of a library's missing dependency. It fails on the symbols that then go unmet. */
function dependencyFaults({ missingLibraries }: Outcome, references: Fault[]): Fault[] {
  const broken = new Set(references.flatMap((fault) => (fault.kind === 'library-undefined' ? fault.library : [])));
  const missing = missingLibraries.filter(([library]) => broken.has(library));
  return missing.map(([library, name]) => ({ kind: 'missing-dependency', name, library }));
}

function versionFaults({ command, model }: Attempt, { unmatchedExports }: Outcome): Fault[] {
  const isAllowed = command.allowsUndefinedVersions ?? !model.checksVersionScripts;
  return isAllowed ? [] : unmatchedExports.map((name) => ({ kind: 'undefined-version', name }));
}

function assignmentFaults({ model, assignedFrom, makesProgram }: Attempt, { importedRoots }: Outcome): Fault[] {
  return importedRoots.flatMap(([name, inObject]): Fault[] => {
    const isAllowed = { always: true, 'if-a-program-uses-them': makesProgram && inObject, never: false };
    return assignedFrom.has(name) && !isAllowed[model.assignsImports] ? [{ kind: 'assigned-import', name }] : [];
  });
}
