import { basename, dirname } from 'node:path';
import type { Fault } from '../model/fault';
import type { Reference } from '../model/report';
import { newFault } from '../model/results';
import { groupBy, uniqueBy } from '../support/collections';
import { listOf } from '../support/words';
import { needsIn, type Closure, type MissingNeed } from './closure';
import type { Ledger } from './ledger';
import { absentRequirements } from './python/requirements';
import { parseSoname } from './sonames';
import { isFound, type Library } from './types';

export function referenceTo({ path }: Library): Reference {
  return { path, member: null, function: null, target: null, source: null };
}

export function findMissingLibraries(closure: Closure, needs: MissingNeed[], ledger: Ledger): void {
  const artifact = closure.artifact.path;
  for (const need of needs) {
    const { name: library, requester, outcome } = need;
    const advice = adviceOnMissing(closure, need);
    ledger.share(artifact, requester.path, `missing ${library} ${outcome.obstacle?.path} ${advice}`, () => {
      const what = library === requester.file.interpreter ? `the program interpreter ${library}` : library;
      const message = outcome.obstacle
        ? `${what} cannot be loaded: the search ends at ${outcome.obstacle.path} (${outcome.obstacle.outcome})`
        : `${what} is not found`;
      const details = { library, advice, referencedBy: [referenceTo(requester)], searched: outcome.trail };
      return newFault('missing-library', artifact, message, details);
    });
  }
}

/** Null where the loader's rules add nothing to "not found"; diagnosis then looks for the file elsewhere. */
function adviceOnMissing({ process }: Closure, { name, requester, outcome }: MissingNeed): string | null {
  const own = basename(requester.path);
  if (outcome.obstacle)
    return `The loader stops at ${outcome.obstacle.path} and looks no further. Remove that file, or put the real library there.`;
  if (name === requester.file.interpreter)
    return `A program cannot start without its interpreter. Install ${name}, or link with another --dynamic-linker.`;
  if (process.search.rules.isSecure && /\$\{?ORIGIN/.test([name, requester.file.runpath, requester.file.rpath].join()))
    return `${basename(process.main.path)} is setuid or setgid, so the loader ignores LD_LIBRARY_PATH and distrusts $ORIGIN. Give ${own} an absolute run path.`;
  if (name.includes('/'))
    return `${name} holds a slash, so the loader opens it as it is and searches nowhere. Give that library a soname (-Wl,-soname) and link its users again.`;
  for (let above = process.parentOf(requester); above; above = process.parentOf(above)) {
    const found = process.search.find(name, above);
    if (isFound(found) && !requester.file.noDefaultDirectories)
      return `${name} lies in ${dirname(found.path)}, but the ${found.rule} does not serve ${own}. Give ${own} a run path that leads there.`;
  }
  const required = absentRequirements(process.search.run, requester.path, name);
  if (required?.isLikely) return `${name} probably comes from ${required.phrase}, which is not installed. Install it.`;
  return requester.file.noDefaultDirectories
    ? `${own} is linked with -z nodefaultlib, which hides the system's directories. Drop that flag, or give it a run path.`
    : null;
}

export function findSonameFaults(closure: Closure, ledger: Ledger): void {
  const share = (fault: Fault): void =>
    ledger.share(fault.artifact, fault.referencedBy[0]?.path ?? fault.artifact, fault.message, () => fault);
  conflicts(closure).forEach(share);
  if (closure.process.aliases.length > 0) mismatches(closure).forEach(share);
}

function conflicts({ process, artifact, members, scope }: Closure): Fault[] {
  const nameOf = (loaded: Library): string => loaded.file.soname ?? loaded.name;
  const contested = scope.filter(({ soname }) => soname !== null && soname.majors.size > 1);
  if (contested.length < 2) return [];
  return [...groupBy(contested, ({ soname }) => soname?.stem ?? '')].flatMap(([stem, rivals]) => {
    const differ = rivals.some(({ soname }) => soname?.major !== rivals[0]?.soname?.major);
    if (!differ || !rivals.some((rival) => members.includes(rival))) return [];
    const names = listOf(rivals.map(nameOf));
    const users = rivals.map((it) => {
      const parent = process.parentOf(it);
      return parent ? `${nameOf(it)} (for ${basename(parent.path)})` : nameOf(it);
    });
    return newFault('soname-conflict', artifact.path, `${listOf(users)} load together`, {
      library: stem,
      advice: `${names} load into one process, and the first may take over calls meant for another. Build all their users against one version.`,
      referencedBy: rivals.flatMap((rival) => process.parentOf(rival) ?? []).map(referenceTo),
    });
  });
}

function mismatches(closure: Closure): Fault[] {
  const faults = needsIn(closure).flatMap(({ name, requester, outcome }) => {
    if (!isFound(outcome) || outcome.file.soname === name) return [];
    const { path, file } = outcome;
    const [wanted, actual] = [parseSoname(name), parseSoname(file.soname ?? '')];
    if (!wanted || wanted.stem !== actual?.stem || wanted.major === actual.major) return [];
    const message = `${name} is found as ${path}, whose soname is ${file.soname}`;
    const advice = `${path} is really ${file.soname}, another major version. Remove that link or copy, and install the real ${name}.`;
    const details = { library: name, advice, referencedBy: [referenceTo(requester)] };
    return newFault('soname-mismatch', closure.artifact.path, message, details);
  });
  return uniqueBy(faults, ({ library }) => library);
}
