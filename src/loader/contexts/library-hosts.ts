/** The API that a module borrows may be a library's, and not that of the program around it. */
import { dirname } from 'node:path';
import { Query } from '../../native/search';
import { isLinked, isRefusal } from '../../native/types';
import type { Run } from '../../run';
import { unique, uniqueBy } from '../../support/collections';
import { directoryOf } from '../../support/paths';
import { firstLinked } from '../context';
import type { Loads } from './loads';
import { namesakeLibraries, namesakePrograms, privateDirectoriesOf, type Program } from './programs';

const OPENERS = ['dlopen', 'lt_dlopen', 'lt_dlopenext', 'g_module_open', 'g_module_open_full'];

/** The libraries that are surely loaded when the modules of this one's directory are. */
export async function libraryHosts(loads: Loads, module: string): Promise<(Program & { isLibrary: true })[]> {
  const { run } = loads;
  const related = [...linkedByMost(loads, dirname(module)), ...(await namesakeLibraries(run, module))];
  const openers = new Query(run.session, 'references', OPENERS).searchNow(uniqueBy(related, ({ id }) => id));
  const hosts = [...openers.map(({ file }) => file), ...(await behindLaunchers(run, module))];
  return uniqueBy(hosts, ({ id }) => id).map((library) => ({ ...library, isLibrary: true }));
}

/** The libraries outside a directory that most of its files link: Graphviz's libgvc. */
function linkedByMost(loads: Loads, directory: string): Program[] {
  const neighbours = loads.surroundings.swept.filter(({ path }) => directoryOf(path) === directory);
  const paths = neighbours.flatMap(({ path }) => loads.librariesOf(path).flatMap((library) => library.path ?? []));
  return unique(paths).flatMap((path) => {
    const file = loads.run.files.open(path);
    if (isRefusal(file) || !isLinked(file) || dirname(path) === directory) return [];
    const linkers = neighbours.filter((it) => it.file.needed.some((name) => name === file.soname));
    return linkers.length > 1 && 2 * linkers.length > neighbours.length ? [{ id: file.id, path }] : [];
  });
}

/** The private libraries above a module that its program links: `bin/octave-cli` is a shell around liboctinterp. */
async function behindLaunchers(run: Run, module: string): Promise<Program[]> {
  const above = privateDirectoriesOf(module).filter((directory) => directory !== dirname(module));
  if (above.length === 0) return [];
  const programs = await namesakePrograms(run, module);
  const needed = programs.flatMap(({ path }) => firstLinked(run, 'executable', [path])?.file.needed ?? []);
  return unique(needed).flatMap((name) => {
    const paths = above.map((directory) => `${directory}/${name}`);
    const library = firstLinked(run, 'shared-library', paths);
    return library ? [{ id: library.file.id, path: library.path }] : [];
  });
}
