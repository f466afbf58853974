/** What a link that succeeds would do to constructors and state. */
import { basename } from 'node:path';
import { isFileItem } from '../linker/command/command';
import type { LinkSetup } from '../linker/command/setup';
import type { Fault } from '../model/fault';
import { newFault } from '../model/results';
import { findDroppedInitializers } from '../native/duplicates';
import { symbolNames } from '../native/names';
import { isLinked, type LinkedFile, type Located } from '../native/types';
import type { Run } from '../run';
import { realPath } from '../support/paths';
import { searchForDuplicates } from '.';
import type { Holder } from './faults';
import { archivesOf } from './links';
import { linkWhole, nameOfLibrary } from './remedies';

/** Where archives belong to the system, and not to a project. */
const SYSTEM = /^\/(?:usr\/)?lib(?:64)?\//;

export async function foretellState(run: Run, setup: LinkSetup, output: string): Promise<Fault[]> {
  if (setup.command.kind === 'relocatable') return [];
  const duplicates = foretellDuplicates(run, setup, output);
  const dropped = droppedInitializers(run, setup, output);
  return [...(await duplicates), ...dropped];
}

async function foretellDuplicates(run: Run, { inputs, job }: LinkSetup, output: string): Promise<Fault[]> {
  const libraries = inputs.list.filter((it): it is typeof it & Located<LinkedFile> => isLinked(it.file));
  if (run.settings.rules['duplicate-state'] === 'off' || libraries.length === 0) return [];
  const isBuilt = (path: string): boolean => run.targets.treeOf(path) !== null;
  const files = [
    { file: null, link: job, isBuilt: isBuilt(output) },
    ...libraries.map(({ path, file }) => ({ file: file.id, isBuilt: isBuilt(path) })),
  ];
  const holderAt = (position: number): Holder => {
    const library = libraries[position - 1];
    if (library)
      return { path: library.path, file: library.file, isChecked: false, archives: archivesOf(run, library.path) };
    const archives = inputs.list.filter(({ file }) => file.kind === 'archive').map(({ path }) => realPath(path));
    return { path: output, file: null, isChecked: true, archives };
  };
  return searchForDuplicates(run, { files, processes: [{ libc: 'glibc', scopes: [[0]] }] }, holderAt);
}

function droppedInitializers(run: Run, { command, inputs, job }: LinkSetup, output: string): Fault[] {
  if (run.settings.rules['dropped-initializer'] === 'off') return [];
  const given = new Set(
    command.items
      .slice(0, command.endOfUserItems)
      .filter(isFileItem)
      .map((it) => it.placement.word),
  );
  const archives = inputs.list.flatMap(({ path, file, mode, placement }, index) =>
    file.kind === 'archive' && mode === 'on-demand' && given.has(placement.word) && !SYSTEM.test(realPath(path))
      ? index
      : [],
  );
  const dropped = archives.length === 0 ? [] : findDroppedInitializers(run.session, job, archives);
  const nameOf = symbolNames(
    run.session,
    dropped.map(({ name }) => name),
  );
  return dropped.map(({ input, member, name }) => {
    const { path } = inputs.at(input);
    const symbol = nameOf(name, null);
    const message = `${basename(path)}(${member}) is left out, so its constructor (${symbol.demangled}) never runs`;
    return newFault('dropped-initializer', output, message, {
      symbol,
      library: path,
      subject: member,
      advice: `A linker takes a member only for a symbol that is wanted, and ${nameOfLibrary(run, path)} has constructors in members that define none. ${linkWhole(run, path)}`,
      referencedBy: [{ path, member, function: null }],
    });
  });
}
