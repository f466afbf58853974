import { dirname } from 'node:path';
import type { Finding } from '../model/report';
import { isRefusal } from '../native/types';
import type { Run } from '../run';
import { listOf } from '../support/words';
import { catalogOf } from './catalog';

/** For each library that the loader does not find and has no word on, says where the file lies, if anywhere. */
export function adviseOnMissingLibraries(run: Run, findings: Finding[]): void {
  const open = findings.filter((finding) => finding.rule === 'missing-library' && finding.advice === null);
  if (open.length === 0) return;
  const catalog = catalogOf(run);
  for (const { artifact } of open) catalog.addSurroundings(artifact);
  const byName = catalog.pathsByName();
  const advice = new Map<string, string>();
  for (const finding of open) {
    const name = finding.library ?? '';
    finding.advice = advice.get(name) ?? adviceFor(run, name, byName);
    advice.set(name, finding.advice);
  }
}

function adviceFor(run: Run, name: string, byName: Map<string, string[]>): string {
  const isLibrary = (path: string): boolean => {
    const file = run.files.open(path);
    return !isRefusal(file) && file.kind === 'shared-library';
  };
  const copy = byName.get(name)?.find(isLibrary);
  if (copy !== undefined)
    return `${name} lies in ${dirname(copy)}, where the loader does not look. Add that directory to the run path (-Wl,-rpath); if the program's launcher supplies it, pass --library-path.`;
  const stem = /^.+\.so\./.exec(name)?.[0];
  const isOtherMajor = (other: string): boolean =>
    stem !== undefined && other.startsWith(stem) && /^\d+$/.test(other.slice(stem.length));
  const others = [...byName]
    .filter(([other, paths]) => isOtherMajor(other) && paths.some(isLibrary))
    .map(([other]) => other);
  return others.length > 0
    ? `Only ${listOf(others, 3)} is here, another major version. Install ${name}, or build against the version that is installed.`
    : `Install ${name}, or add its directory to the run path (-Wl,-rpath). If it is there only when deployed, allow it in the config.`;
}
