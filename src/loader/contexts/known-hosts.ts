/** A plugin is known by its entry point, and its host by the installation that it lies in. */
import { memo } from '../../support/collections';
import { unmetList, type Bound, type LoadRequest } from '../bound';
import { HOST_PROFILES, type HostProfile } from '../hosts/profiles';
import type { Loads } from './loads';

const OWNERS = HOST_PROFILES.filter(({ ownsInstallation }) => ownsInstallation);

export function underKnownHosts(loads: Loads): LoadRequest[] {
  const { run } = loads;
  const byList = new Map<number, HostProfile[]>();
  const lendersOf = (list: number): HostProfile[] =>
    memo(byList, list, () => OWNERS.filter(({ names }) => unmetList(run, list).some(({ name }) => names?.(name))));
  /** A library that nothing links is opened by someone, such as Python's ctypes. */
  const likelyOpeners = (load: Bound): HostProfile[] => {
    const owners = [
      ...load.binding.unmet.flatMap(({ list }) => lendersOf(list)),
      ...OWNERS.filter(({ libraries }) => load.closure.missing.some(({ name }) => libraries?.test(name))),
    ];
    return owners.length > 0 && loads.usersOf(load).length === 0 ? owners : [];
  };
  return loads.hostless().flatMap((load): LoadRequest[] => {
    const { located, closure } = load;
    const own = loads.profilesOf(load);
    for (const profile of own.length > 0 ? own : likelyOpeners(load)) {
      const host = profile.find?.(run, located.path);
      if (!host) continue;
      const loadedBy = host.program.path;
      return [{ located, context: { ...closure.context, host, standing: 'installed', profiles: [profile], loadedBy } }];
    }
    return [];
  });
}
