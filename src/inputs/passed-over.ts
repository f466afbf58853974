/** Which files below a directory are not for checking, and why. */
import type { PassedOver, PassedOverReason } from '../model/report';
import type { Refusal } from '../native/types';
import type { Run } from '../run';
import { isWithin } from '../support/paths';
import { isScript } from './scripts';

/** Libraries, plugins and objects. `ld.so.8` is a manual page, so only a file with no content of its own is held to this. */
const BINARY_NAME = /\.(?:so(?:\.\d[\w.-]*)?|a|o|obj|node)$/;
const BUNDLE_NAME = /\.(?:whl|zip|jar|tar|tar\.(?:gz|xz|zst)|tgz|txz|tzst)$/;

/** Where CMake, Meson, SCons, waf, qmake and Autoconf try the compiler out, whether or not the tree is whole. */
const PROBE =
  /\/(?:CMakeFiles\/(?![^/]+\.dir\/)|meson-private\/|\.sconf_temp\/|\.conf_check_\w+\/|config\.tests\/|conftest(?:\.o)?$)/;

export class PassedOverCounts {
  private readonly counts = new Map<string, PassedOver>();

  add(reason: PassedOverReason, count = 1, machine: string | null = null): void {
    const key = machine === null ? reason : `${reason} ${machine}`;
    const known = this.counts.get(key);
    if (known) known.count += count;
    else if (count > 0) this.counts.set(key, { reason, machine, count });
  }

  /** The commonest first. */
  list(): PassedOver[] {
    const entries = [...this.counts].sort(([a, one], [b, other]) => other.count - one.count || (a < b ? -1 : 1));
    return entries.map(([, entry]) => entry);
  }
}

type PassedOverKind = { reason: PassedOverReason; machine?: string };

/** Null for one of our files that cannot be checked, which is an error. */
export function reasonToPassOver(run: Run, path: string, { code, detail }: Refusal): PassedOverKind | null {
  if (detail?.kind === 'other-machine') return { reason: 'other-processor', machine: detail.machine };
  if (detail?.kind === 'debug-file' || detail?.kind === 'package') return { reason: detail.kind };
  if (code === 'not-found' || detail?.kind === 'link-loop') return { reason: 'broken-link' };
  if (code === 'unsupported') return { reason: 'other-format' };
  if (code !== 'not-a-binary' && code !== 'empty') return null;
  if (!BINARY_NAME.test(path)) return { reason: BUNDLE_NAME.test(path) ? 'bundle' : 'not-a-binary' };
  if (code === 'empty' || detail?.kind === 'zeroed' || detail?.kind === 'git-lfs') return null;
  return { reason: isScript(run, path) ? 'linker-script' : 'not-a-binary' };
}

/** A build system's own files are no part of the project, unless a directory among them was named. */
export function isBuildScratch(run: Run, path: string, directories: string[]): boolean {
  return isScratch(run, path) && !directories.some((it) => isWithin(path, it) && isScratch(run, `${it}/file`));
}

function isScratch(run: Run, path: string): boolean {
  return PROBE.test(path) || run.targets.isScratch(path);
}
