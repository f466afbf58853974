/** A library inherits the run paths of the files that lead to it, and finds the libraries that they have loaded. */
import type { LinkedFile, Located } from '../../native/types';
import { bindEach, isBound, unmetList, type Bound, type LoadRequest } from '../bound';
import { loadClosure } from '../closure';
import { givenContext, type LoadContext } from '../context';
import { findPython } from '../hosts/installations';
import { pluginProfiles } from '../hosts/lenders';
import type { HostProfile } from '../hosts/profiles';
import type { Loads } from './loads';

/** Nearly all users of a library load it alike. */
const MAX_USERS_TRIED = 8;

export function throughUsers(loads: Loads): LoadRequest[] {
  return loads.hostless().flatMap((load) => {
    const lacksLibraries = load.closure.missing.length > 0;
    if (!lacksLibraries && loads.profilesOf(load).length > 0) return [];
    const users = loads.usersOf(load);
    const profiles = sharedProfiles(loads, users);
    return lacksLibraries || profiles.length > 0 ? throughBestOf(loads, load, users, profiles) : [];
  });
}

/**
 * Alone, a library may take too old a copy of another, where its users lead to the right one. And one in a Python
 * package inherits the interpreter's run path, even if only ctypes opens it. Only a load without a fault counts here.
 */
export async function throughOpeners(loads: Loads): Promise<void> {
  const { run } = loads;
  const strays = loads.hostless().filter(({ closure }) => closure.context.loadedBy === null);
  const requests = strays.flatMap((load) => {
    const { located, closure, binding } = load;
    const lacksVersions = binding.unmet.some(({ list }) =>
      unmetList(run, list).some(({ version }) => version !== null),
    );
    if (!lacksVersions && closure.missing.length === 0) return [];
    const users = closure.missing.length === 0 ? likeliestFirst(loads, loads.usersOf(load)) : [];
    const python = /\/lib(?:64)?\/python3/.test(located.path) ? findPython(run, located.path) : null;
    const openers = [...users.slice(0, MAX_USERS_TRIED), ...(python ? [python.program] : [])];
    return openers.map((opener) => ({ located, context: contextThrough(loads, load, opener, []) }));
  });
  await bindEach(run, requests, (it) => {
    const isSound = isBound(it) && it.closure.missing.length === 0 && it.binding.unmet.length === 0;
    if (isSound && loads.of(it.located.path)?.closure.context.loadedBy === null) loads.set(it);
  });
}

/** The user through which the fewest libraries are missing, if that is a gain or its host's names are. */
export function throughBestOf(
  loads: Loads,
  load: Bound,
  users: Located<LinkedFile>[],
  profiles: HostProfile[] = [],
): LoadRequest[] {
  const { located, closure } = load;
  let best: LoadRequest[] = [];
  let fewest = closure.missing.length + Number(profiles.length > 0);
  for (const user of likeliestFirst(loads, users).slice(0, MAX_USERS_TRIED)) {
    if (fewest === 0) break;
    const context = contextThrough(loads, load, user, profiles);
    const { missing } = loadClosure(loads.run, located, context);
    if (missing.length < fewest) [best, fewest] = [[{ located, context }], missing.length];
  }
  return best;
}

/** The known hosts whose plugins alone lead to a library, be it through other helpers. */
function sharedProfiles(loads: Loads, users: Located<LinkedFile>[]): HostProfile[] {
  let shared: HostProfile[] | null = null;
  for (const user of users) {
    const load = loads.of(user.path);
    const own = load ? [...loads.profilesOf(load), ...load.closure.context.profiles] : pluginProfiles(loads.run, user);
    const isHelper = own.length === 0 && load && user.file.kind === 'shared-library' && loads.usersOf(load).length > 0;
    if (isHelper) continue;
    shared = own.filter((profile) => shared?.includes(profile) ?? true);
    if (shared.length === 0) break;
  }
  return shared ?? [];
}

/** Those that miss nothing; and among those, programs and hosted plugins, since a process starts from them. */
function likeliestFirst(loads: Loads, users: Located<LinkedFile>[]): Located<LinkedFile>[] {
  const rankOf = ({ path, file }: Located<LinkedFile>): number => {
    const closure = loads.of(path)?.closure;
    return 2 * (closure?.missing.length ?? 0) + Number(file.kind !== 'executable' && !closure?.host);
  };
  return users.toSorted((a, b) => rankOf(a) - rankOf(b));
}

/** The user's symbols never count, nor its host's unless `profiles` says that the library is that host's helper. */
function contextThrough(loads: Loads, load: Bound, user: Located<LinkedFile>, profiles: HostProfile[]): LoadContext {
  const above = loads.of(user.path)?.closure.context ?? givenContext(loads.run, user);
  const isProgram = user.file.kind === 'executable';
  return {
    host: isProgram ? { program: user, libraries: [] } : above.host,
    standing: profiles.length > 0 && above.standing !== null ? 'installed' : null,
    preloads: load.closure.context.preloads,
    opened: isProgram ? [] : [...above.opened, user],
    profiles,
    loadedBy: user.path,
  };
}
