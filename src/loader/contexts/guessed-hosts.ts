/** A file that no checked file links may be linked by a program of its installation, or be some program's plugin. */
import { dirname } from 'node:path';
import { Query } from '../../native/search';
import type { LinkedFile, Located } from '../../native/types';
import type { Run } from '../../run';
import { groupBy, unique } from '../../support/collections';
import { bindEach, isBound, ownUnmet, type Bound, type LoadRequest } from '../bound';
import { firstLinked } from '../context';
import { isDriver } from '../drivers';
import { libraryHosts } from './library-hosts';
import type { Loads } from './loads';
import { installedPrograms, namesakePrograms, privateDirectoriesOf, programsAmong, type Program } from './programs';
import { throughBestOf } from './users';

const MAX_HOSTS_TRIED = 8;

export async function guessHosts(loads: Loads): Promise<void> {
  const { run, surroundings } = loads;
  const lacksLibraries = ({ located, closure }: Bound): boolean =>
    isPrivate(located) && closure.missing.some(({ name }) => !isDriver(name));
  const lacksOwnSymbols = ({ load, binding: { unmet } }: Bound): boolean =>
    unmet.length === 1 && unmet[0]?.holder === load.artifact;
  const strays = loads.hostless().filter((load) => {
    if (load.closure.context.loadedBy !== null || !(lacksLibraries(load) || lacksOwnSymbols(load))) return false;
    return loads.profilesOf(load).every(({ names }) => names === null) && loads.usersOf(load).length === 0;
  });
  for (const group of groupBy(strays, ({ located }) => dirname(located.path)).values()) {
    const { path } = (group[0] as Bound).located;
    const left = (): Bound[] => group.filter((load) => loads.of(load.located.path) === load);
    const plugins = (): Bound[] => left().filter((load) => lacksOwnSymbols(load) && !isLibrary(run, load.located));
    const tryPrograms = async (list: () => Program[] | Promise<Program[]>): Promise<void> => {
      if (left().some(lacksLibraries)) await tryLinkers(loads, left().filter(lacksLibraries), await list());
      if (plugins().length > 0) await tryHosts(loads, plugins(), await list());
    };
    if (loads.isSwept(path)) await tryPrograms(() => programsAmong(surroundings.swept, path));
    await tryPrograms(() => namesakePrograms(run, path));
    const modules = left().filter(
      (load) => lacksOwnSymbols(load) && isPrivate(load.located) && !isSharedTarget(run, load.located),
    );
    if (modules.length > 0) await tryHosts(loads, modules, await libraryHosts(loads, path));
    await tryPrograms(() => installedPrograms(run, path));
  }
}

async function tryLinkers(loads: Loads, libraries: Bound[], programs: Program[]): Promise<void> {
  const paths = programs.map(({ path }) => path);
  await loads.run.files.openAll(paths, 'symbols');
  const all = paths.flatMap((path) => firstLinked(loads.run, 'executable', [path]) ?? []);
  const linkersOf = ({ located }: Bound): Located<LinkedFile>[] =>
    all.filter(({ file }) => file.needed.some((name) => name === located.file.soname));
  await loads.retry(libraries.flatMap((load) => throughBestOf(loads, load, linkersOf(load))));
}

/** A host exports some of what the plugin lacks, and with the libraries that it loads, all of it. */
async function tryHosts(
  loads: Loads,
  plugins: Bound[],
  candidates: (Program & { isLibrary?: boolean })[],
): Promise<void> {
  const { run } = loads;
  if (candidates.length === 0) return;
  const lacking = new Map(plugins.map((plugin) => [plugin.located.path, ownUnmet(run, plugin)]));
  const names = unique([...lacking.values()].flat().map(({ name }) => name));
  const hits = await new Query(run.session, 'exact', names).search(candidates);
  const exporters = groupBy(hits, ({ definition }) => definition.name);
  const requests = plugins.flatMap(({ located, closure }) => {
    const own = lacking.get(located.path)?.flatMap(({ name }) => exporters.get(name) ?? []) ?? [];
    const mostFirst = [...groupBy(own, ({ file }) => file)].sort(([, a], [, b]) => b.length - a.length);
    const hosts = mostFirst.flatMap(
      ([it]) => firstLinked(run, it.isLibrary ? 'shared-library' : 'executable', [it.path]) ?? [],
    );
    return hosts.slice(0, MAX_HOSTS_TRIED).map((program): LoadRequest => {
      const host = { program, libraries: [] };
      return { located, context: { ...closure.context, host, standing: 'guessed', loadedBy: program.path } };
    });
  });
  await bindEach(run, requests, (it) => {
    if (isBound(it) && it.binding.unmet.length === 0 && loads.of(it.located.path)?.closure.host === null)
      loads.set({ ...it, borrowed: lacking.get(it.located.path) });
  });
}

function isSharedTarget(run: Run, { path }: Located): boolean {
  return run.targets.targetOf(path)?.kind === 'shared';
}

/**
 * Whether others are meant to link it, so that no program excuses what it lacks. Its target says so, or else a soname
 * that `-l` would find, unless that has no version and lies out of a linker's way.
 */
function isLibrary(run: Run, located: Located<LinkedFile>): boolean {
  const kind = run.targets.targetOf(located.path)?.kind;
  if (kind === 'shared' || kind === 'module') return kind === 'shared';
  const [isLinkable, version] = /^lib.*\.so(\.\d.*)?$/.exec(located.file.soname ?? '') ?? [];
  return isLinkable !== undefined && (version !== undefined || !isPrivate(located));
}

/** Whether it lies below an installation's library directory, where only a run path leads. */
function isPrivate({ path }: Located): boolean {
  return privateDirectoriesOf(path).length > 0 || dirname(path).endsWith('/libexec');
}
