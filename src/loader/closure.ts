import { LinkcheckError } from '../model/errors';
import type { ClosureEntry, TreeEntry } from '../model/report';
import type { LinkedFile, Located } from '../native/types';
import type { Run } from '../run';
import { append, concatenated, unique } from '../support/collections';
import { directoryOf } from '../support/paths';
import { givenContext, openGiven, type LoadContext } from './context';
import { Process } from './process';
import { openInterpreter, searchFor } from './search';
import { isFound, type Library, type MissingNeed, type Need } from './types';

export type { MissingNeed };

/** An artifact as the loader would load it. */
export interface Closure {
  process: Process;
  context: LoadContext;
  artifact: Library;
  /** The artifact and all that it needs, in load order. */
  members: Library[];
  /** Where symbols are looked up: the members, after what the host and the preloads lend. */
  scope: Library[];
  /** The host, where its symbols count. */
  host: Library | null;
  /** What the artifact may use without listing it: the preloads, and the host with all that it has loaded. */
  lenders: Library[];
  missing: MissingNeed[];
}

/** The one walk of the loader. Throws if the artifact's host or a preloaded library cannot be read. */
export function loadClosure(run: Run, located: Located<LinkedFile>, context = givenContext(run, located)): Closure {
  const first = context.host?.program ?? context.opened[0] ?? located;
  const process = new Process(searchFor(run, first.file), first, originOf(run, first), located);
  const { main } = process;
  const open = ({ path, file }: Located<LinkedFile>): Library =>
    process.add({ path, file, rule: 'loaded already' }, path);

  context.stubs?.forEach(open);
  const preloads = context.preloads.map((name) => preload(run, process, name, main));
  const resident = context.host ? process.loadClosure([main, ...preloads, ...context.host.libraries.map(open)]) : [];
  const host = context.standing === null ? null : main;
  const isProgram = first === located && located.file.kind === 'executable';
  const global = host
    ? resident
    : preloads.length > 0
      ? process.loadClosure(isProgram ? [main, ...preloads] : preloads)
      : [];
  context.opened.forEach((file) => process.loadClosure([open(file)]));

  const artifact = first === located ? main : open(located);
  const members = process.loadClosure([artifact]);
  const scope = global.length === 0 ? members : [...new Set([...global, ...members])];
  // What a host that we found ourselves lacks is its own fault.
  const missing = missingNeeds(run, process, host && context.standing !== 'named' ? members : scope);
  return { process, context, artifact, members, scope, host, lenders: host ? resident : preloads, missing };
}

/** What `$ORIGIN` stands for in a process's first file. The kernel follows the links to a program. */
function originOf(run: Run, { path, file }: Located<LinkedFile>): string {
  return directoryOf(file.kind === 'executable' ? run.files.root.realPath(path) : path);
}

function preload(run: Run, process: Process, name: string, main: Library): Library {
  if (name.includes('/')) return process.add({ ...openGiven(run, name, '--preload'), rule: '--preload' }, name);
  const outcome = process.require(name, main);
  if (!isFound(outcome)) throw new LinkcheckError('not-found', `the loader does not find ${name} (given as --preload)`);
  return outcome;
}

function missingNeeds(run: Run, process: Process, files: Library[]): MissingNeed[] {
  const { main } = process;
  const missing: MissingNeed[] = [];
  const { interpreter: name, kind } = main.file;
  if (kind === 'executable' && name !== null && files.includes(main)) {
    const outcome = openInterpreter(run, name);
    if (!isFound(outcome)) missing.push({ name, requester: main, isFilter: false, outcome });
  }
  const byRequester = process.missing;
  if (byRequester) files.forEach((file) => append(missing, byRequester.get(file)?.values() ?? []));
  return missing;
}

/** Every request of the closure's files, in order, after that for an interpreter which is missing. */
export function needsIn({ process, artifact, members, missing }: Closure): Need[] {
  const interpreter = missing.filter((need) => need.name === artifact.file.interpreter);
  return unique(concatenated([interpreter, ...members.map((member) => process.needsOf(member))]));
}

/** The libraries in load order, those that are missing included, each with who asked for it first. */
export function treeOf(closure: Closure): TreeEntry[] {
  const { artifact, members, missing } = closure;
  const entries = new Map<Library | string, TreeEntry>();
  for (const { name, requester, outcome } of needsIn(closure)) {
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
  if (closure.missing.length > 0 || closure.members[0] !== closure.process.main || closure.scope !== closure.members)
    return treeOf(closure).map(({ name, path }) => ({ name, path }));
  return closure.members.slice(1).map(({ name, path }) => ({ name, path }));
}
