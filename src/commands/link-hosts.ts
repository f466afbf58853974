import type { LinkResult } from '../linker/command/errors';
import type { Namer } from '../linker/command/wording';
import type { Unmet } from '../linker/command/unmet';
import { loadClosure } from '../loader';
import { ANY_PROGRAM, ENTRY_POINTS, profilesOf } from '../loader/hosts/profiles';
import { LinkcheckError } from '../model/errors';
import type { Fault } from '../model/fault';
import { newFault } from '../model/results';
import { Query } from '../native/search';
import { isLinked, isRefusal } from '../native/types';
import type { Run } from '../run';

/** Takes from what a shared library would lack at load time the symbols that its host program lends. */
export function splitOffLent(
  run: Run,
  result: LinkResult,
  artifact: string,
  all: Unmet[],
  nameOf: Namer,
): { unmet: Unmet[]; notes: Fault[] } {
  if (all.length === 0 || result.setup.command.kind !== 'shared') return { unmet: all, notes: [] };
  const { host } = run.settings.hostOf(artifact);
  const names = all.map(({ symbol }) => symbol.name);
  if (host !== null) {
    const lent = exportsOfHost(run, host, names);
    return { unmet: all.filter(({ symbol }) => !lent.has(symbol.name)), notes: [] };
  }
  const lenderOf = recognisedLenders(run, result, artifact, names);
  const notes = all.flatMap(({ symbol: { name, version } }) => {
    const [lender, symbol] = [lenderOf(name), nameOf(name, version)];
    const advice = `These symbols are left to ${lender}, and are not verified. Name the program with --host to verify them.`;
    return lender
      ? newFault('host-provided', artifact, `${symbol.demangled} is left to ${lender}`, { symbol, advice })
      : [];
  });
  return { unmet: all.filter(({ symbol }) => !lenderOf(symbol.name)), notes };
}

function exportsOfHost(run: Run, path: string, names: string[]): Set<string> {
  const file = run.files.open(path);
  if (isRefusal(file)) throw new LinkcheckError(file.code, file.message, path);
  if (!isLinked(file)) throw new LinkcheckError('usage', 'the host is neither a program nor a shared library', path);
  const files = loadClosure(run, { path, file }).members.map((member) => member.file);
  return new Set(new Query(run.session, 'exact', names).searchNow(files).map(({ definition }) => definition.name));
}

/** A plugin is known by the entry point that one of the link's objects defines. */
function recognisedLenders(
  run: Run,
  { setup }: LinkResult,
  artifact: string,
  names: string[],
): (name: string) => string | undefined {
  const own = setup.inputs.list.filter(({ file, mode }) => mode === 'whole' && !isLinked(file)).map(({ file }) => file);
  const defined = new Query(run.session, 'prefixes', ENTRY_POINTS).searchNow(own).map((hit) => hit.definition.name);
  const profiles = [...ANY_PROGRAM, ...profilesOf(run, artifact, defined, () => names)];
  return (name) => profiles.find((profile) => profile.names?.(name))?.host;
}
