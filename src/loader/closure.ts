import { LinkcheckError } from '../model/errors';
import type { ClosureEntry, TreeEntry } from '../model/report';
import { isLinked, isRefusal, type LinkedFile, type Located } from '../native/types';
import type { Run } from '../run';
import { directoryOf } from '../support/paths';
import { Process } from './process';
import { openInterpreter, searchFor } from './search';
import { isFound, type Found, type Loaded, type Need, type NotFound } from './types';

export interface MissingNeed extends Need {
  outcome: NotFound;
}

/** An artifact as the loader would load it. */
export interface Closure {
  process: Process;
  artifact: Loaded;
  /** The artifact and all that it needs, in load order. */
  members: Loaded[];
  /** Where symbols are looked up: the members, after whatever was loaded before the artifact. */
  scope: Loaded[];
  host: Loaded | null;
  preloads: Loaded[];
  missing: MissingNeed[];
}

/** Throws if the artifact's host or a preloaded library cannot be read. */
export function loadClosure(run: Run, located: Located<LinkedFile>): Closure {
  const hosting = run.settings.hostOf(located.path);
  const isProgram = located.file.kind === 'executable';
  const given = { ...located, rule: 'the command line' };
  const first = hosting.host === null || isProgram ? given : openGiven(run, hosting.host, '--host');
  const origin = originOf(run, first);
  const process = new Process(searchFor(run, first.file), origin);
  const main = process.add(first, first.path, null, origin);
  const host = first === given ? null : main;
  const preloads = hosting.preload.map((name) => preload(run, process, name, main));

  const earlier = isProgram || host ? [main, ...preloads] : preloads;
  const global = earlier.length > 0 ? process.loadClosure(earlier) : [];
  const artifact = host ? process.add(given, given.path, host) : main;
  const members = isProgram && preloads.length === 0 ? global : process.loadClosure([artifact]);
  const scope = members === global || global.length === 0 ? members : [...new Set([...global, ...members])];
  return { process, artifact, members, scope, host, preloads, missing: missingNeeds(run, main, scope) };
}

/** What `$ORIGIN` stands for in a process's first file. The kernel follows the links to a program. */
export function originOf(run: Run, { path, file }: Located<LinkedFile>): string {
  return directoryOf(file.kind === 'executable' ? run.files.root.realPath(path) : path);
}

function openGiven(run: Run, path: string, option: string): Found {
  const file = run.files.open(path);
  if (isRefusal(file)) throw new LinkcheckError(file.code, `${file.message} (given as ${option})`, path);
  if (!isLinked(file)) throw new LinkcheckError('usage', `an ${file.kind} cannot be loaded (given as ${option})`, path);
  return { path, file, rule: option };
}

function preload(run: Run, process: Process, name: string, main: Loaded): Loaded {
  if (name.includes('/')) return process.add(openGiven(run, name, '--preload'), name, main);
  const outcome = process.require(name, main);
  if (!isFound(outcome)) throw new LinkcheckError('not-found', `the loader does not find ${name} (given as --preload)`);
  return outcome;
}

function missingNeeds(run: Run, main: Loaded, scope: Loaded[]): MissingNeed[] {
  const missing: MissingNeed[] = [];
  const { interpreter: name, kind } = main.file;
  if (kind === 'executable' && name !== null) {
    const outcome = openInterpreter(run, name);
    if (!isFound(outcome)) missing.push({ name, requester: main, isFilter: false, outcome });
  }
  scope.forEach(({ needs }) =>
    needs?.forEach((need) => {
      if (!isFound(need.outcome)) missing.push(need as MissingNeed);
    }),
  );
  return missing;
}

/** The libraries in load order, those that are missing included, each with who asked for it first. */
export function treeOf({ artifact, members, missing }: Closure): TreeEntry[] {
  const entries = new Map<Loaded | string, TreeEntry>();
  const interpreter = missing.filter((need) => need.name === artifact.file.interpreter);
  for (const { name, requester, outcome } of [...interpreter, ...members.flatMap((member) => member.needs ?? [])]) {
    const found = isFound(outcome) ? outcome : null;
    if (found === artifact || entries.has(found ?? name)) continue;
    entries.set(found ?? name, {
      name,
      path: found?.path ?? null,
      neededBy: requester.path,
      foundBy: found?.rule ?? null,
    });
  }
  const isReordered = members.some((member) => member.file.filters.length > 0);
  if (!isReordered || missing.length > 0) return [...entries.values()];
  return members.flatMap((member) => entries.get(member) ?? []);
}

export function closureEntries(closure: Closure): ClosureEntry[] {
  if (closure.missing.length > 0 || closure.scope !== closure.members)
    return treeOf(closure).map(({ name, path }) => ({ name, path }));
  return closure.members.filter((member) => member !== closure.artifact).map(({ name, path }) => ({ name, path }));
}
