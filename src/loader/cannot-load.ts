/** What a loader, or a host, refuses although every library and symbol is there. */
import { basename } from 'node:path';
import type { Fault } from '../model/fault';
import { newFault } from '../model/results';
import type { LinkedFile } from '../native/types';
import type { Run } from '../run';
import { memo } from '../support/collections';
import { listOf } from '../support/words';
import type { Bound } from './bound';
import type { Closure } from './closure';
import { isMistakenForPlugin } from './context';
import { entryPointsOf, pluginProfiles } from './hosts/lenders';
import type { Ledger } from './ledger';
import { referenceTo } from './library-faults';
import { compareReleases } from './release';
import { staticTlsOverflow } from './static-tls';
import type { Library, LoaderRules } from './types';

export type LoadObstacle =
  'static-tls' | 'executable-stack' | 'relr' | 'alignment' | 'no-dlopen' | 'pie' | 'entry-point';

export const ADVICE_ON_OBSTACLE: Record<LoadObstacle, string> = {
  'static-tls':
    'Code that was compiled with the initial-exec TLS model needs room that is set aside when the program starts. Compile it with -ftls-model=global-dynamic, or have the program link or preload the library.',
  'executable-stack':
    'An assembly file without a .note.GNU-stack section asks for one. Add that section, or link with -Wl,-z,noexecstack.',
  relr: 'Link with -Wl,-z,pack-relative-relocs, which asks glibc for DT_RELR by a version, and not with --pack-dyn-relocs=relr; for a loader without DT_RELR, with neither.',
  alignment:
    'Link with -Wl,-z,max-page-size=4096 or more. If strip or patchelf has rewritten the file, use a newer one.',
  'no-dlopen': 'Link it without -Wl,-z,nodlopen, or have the program link it.',
  pie: 'Link it with -shared, and not as a program. -pie after -shared overrides it.',
  'entry-point': 'Python looks for PyInit_ and the name of the file. Give the module and its file one name.',
};

interface LoadRefusal {
  subject: LoadObstacle;
  holder: Library;
  /** What follows the holder's name. */
  reason: string;
  /** Only newer loaders than the one at hand refuse it. */
  isForeseen?: boolean;
}

/** A module that Python imports by the name of its file. */
const TAGGED_MODULE = /\/(\w+)\.(?:abi3|cpython-[^/]+)\.so$/;

/** Whether `dlopen` would refuse what a program could link, so that it matters how the file is loaded. */
export function mindsDlopen(run: Run, bound: Bound): boolean {
  return underDlopen(run, bound).length > 0;
}

/** `isLinkedAtStart` says that a program links the artifact. */
export function findObstacles(run: Run, bound: Bound, isLinkedAtStart: boolean, ledger: Ledger): void {
  const { closure } = bound;
  const report = ({ subject, holder, reason }: LoadRefusal, isCertain: boolean): void => {
    const message = `${basename(holder.path)} ${reason}`;
    ledger.share(closure.artifact.path, holder.path, `${message} ${isCertain}`, (): Fault => {
      const details = { subject, advice: ADVICE_ON_OBSTACLE[subject], referencedBy: [referenceTo(holder)] };
      const fault = newFault('cannot-load', closure.artifact.path, message, details);
      return isCertain ? fault : { ...fault, severity: 'warning' };
    });
  };
  const { rules } = closure.process.search;
  unusualIn(closure).forEach((holder) =>
    atAnyLoad(run, holder, loaderFor(run, holder, rules)).forEach((obstacle) => report(obstacle, true)),
  );
  misnamedModule(run, closure).forEach((obstacle) => report(obstacle, true));

  const { artifact } = closure;
  if (rules.libc === 'glibc' && isMistakenForPlugin(artifact)) {
    const reason = 'is a program, which dlopen refuses';
    report({ subject: 'pie', holder: artifact, reason }, run.settings.hostOf(artifact.path).host !== null);
  }
  const obstacles = isLinkedAtStart && !closure.host ? [] : underDlopen(run, bound);
  if (obstacles.length === 0) return;
  const isPlugin =
    closure.host !== null ||
    closure.context.profiles.length > 0 ||
    pluginProfiles(run, artifact, bound).length > 0 ||
    run.targets.targetOf(artifact.path)?.kind === 'module';
  obstacles.forEach((obstacle) => report(obstacle, isPlugin && !obstacle.isForeseen));
}

function unusualIn({ members, process: { unusual } }: Closure): Library[] {
  return unusual.length === 0 ? unusual : unusual.filter((file) => members.includes(file));
}

type Loader = Pick<LoaderRules, 'libc' | 'isAtLeast'>;

/** A wheel is held to the loader that its tag promises, and not to this machine's. */
function loaderFor(run: Run, { path }: Library, rules: LoaderRules): Loader {
  const promised = run.confinement?.libcRelease(path);
  return promised ? { libc: rules.libc, isAtLeast: (release) => compareReleases(promised, release) >= 0 } : rules;
}

function atAnyLoad(run: Run, holder: Library, rules: Loader): LoadRefusal[] {
  const [alignment, relr] = [objectionToSegments(holder.file, rules), objectionToRelr(run, holder.file, rules)];
  const refusals: LoadRefusal[] = alignment === null ? [] : [{ subject: 'alignment', holder, reason: alignment }];
  return relr === null ? refusals : [...refusals, { subject: 'relr', holder, reason: relr }];
}

/** The kernel maps a program, and minds less than glibc does. */
function objectionToSegments({ kind, traits }: LinkedFile, rules: Loader): string | null {
  if (traits.includes('misaligned')) return 'has a segment whose address and offset are not page-aligned';
  if (rules.libc !== 'glibc' || kind === 'executable') return null;
  if (traits.includes('crowded-segments')) return 'has its first and last segments in one page, which glibc refuses';
  const isRefused = traits.includes('sub-page-alignment') && !rules.isAtLeast([2, 35]);
  return isRefused ? 'states an alignment below a page, which glibc before 2.35 refuses' : null;
}

/** A static PIE relocates itself. */
function objectionToRelr(run: Run, file: LinkedFile, rules: Loader): string | null {
  const { kind, traits, interpreter, needed } = file;
  if (!traits.includes('unmarked-relr') || (kind === 'executable' && interpreter === null)) return null;
  if (!rules.isAtLeast(rules.libc === 'glibc' ? [2, 36] : [1, 2, 4]))
    return 'has DT_RELR relocations, which this loader is too old to apply';
  const needsVersions = run.files.versionsOf(file).needed.length > 0;
  const isChecked = rules.libc === 'glibc' && needsVersions && needed.some((it) => it.startsWith('libc.so.'));
  return isChecked ? 'has DT_RELR relocations without a need of GLIBC_ABI_DT_RELR, which glibc refuses' : null;
}

const knownUnderDlopen = new WeakMap<Closure, LoadRefusal[]>();

function underDlopen(run: Run, bound: Bound): LoadRefusal[] {
  const { closure } = bound;
  if (closure.process.unusual.length === 0 || closure.artifact.file.kind === 'executable') return [];
  return memo(knownUnderDlopen, closure, () => dlopenRefusals(run, bound, unusualIn(closure)));
}

function dlopenRefusals(run: Run, bound: Bound, unusual: Library[]): LoadRefusal[] {
  const { process, lenders } = bound.closure;
  const { rules } = process.search;
  const having = (trait: LinkedFile['traits'][number], files: Library[]): Library[] =>
    files.filter(({ file }) => file.traits.includes(trait));
  const fresh = unusual.filter((member) => !lenders.includes(member));
  const overflow = having('initial-exec', fresh).length > 0 ? staticTlsOverflow(run, bound) : null;
  const obstacles: LoadRefusal[] = overflow ? [{ subject: 'static-tls', ...overflow }] : [];
  if (rules.libc !== 'glibc') return obstacles;
  for (const holder of having('no-dlopen', fresh))
    obstacles.push({ subject: 'no-dlopen', holder, reason: 'is linked with -z nodlopen, so dlopen refuses it' });
  const stacks = having('executable-stack', lenders).length > 0 ? [] : having('executable-stack', fresh);
  const reason = 'asks for an executable stack, which dlopen refuses since glibc 2.41';
  for (const holder of stacks) {
    // A manylinux tag promises every later glibc too.
    const isForeseen = !rules.isAtLeast([2, 41]);
    if (!isForeseen || run.confinement?.libcRelease(holder.path))
      obstacles.push({ subject: 'executable-stack', holder, reason, isForeseen });
  }
  return obstacles;
}

/** A file with such a name and no `PyInit_` at all is common, and is opened with ctypes. */
function misnamedModule(run: Run, { artifact }: Closure): LoadRefusal[] {
  const name = TAGGED_MODULE.exec(artifact.path)?.[1];
  if (name === undefined || name === '__init__') return [];
  const inits = entryPointsOf(run, artifact.file).filter((it) => /^Py(?:Init|ModExport)_/.test(it));
  if (inits.length === 0 || inits.some((it) => it.replace(/^[^_]*_/, '') === name)) return [];
  const reason = `exports ${listOf(inits, 2)}, but Python imports it through PyInit_${name}`;
  return [{ subject: 'entry-point', holder: artifact, reason }];
}
