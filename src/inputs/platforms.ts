/** Swept files that this machine's loader has no say about: builds for other platforms, and other systems' own files. */
import { isBuiltForMusl } from '../loader/musl';
import type { Warning } from '../model/report';
import { Files } from '../native/files';
import { isLocatedLinked, type LinkedFile, type Located } from '../native/types';
import type { Run } from '../run';
import { unique } from '../support/collections';
import { isDirectory, isFile, isWithin, namesIn, realPath } from '../support/paths';
import { Root } from '../support/sysroot';

const LIBRARY_DIRECTORIES = ['lib', 'lib64', 'lib/x86_64-linux-gnu'].flatMap((it) => [it, `usr/${it}`]);
const LOADER = /^(.*?)(?:\/usr)?\/lib(?:64|\/x86_64-linux-gnu)?\/ld-[^/]*\.so[.\d]*$/;

/** Whether a directory is laid out as a system of its own, with its own C library: an unpacked image, or a sysroot. */
function isRootFileSystem(directory: string): boolean {
  if (!['usr', 'etc'].some((name) => isDirectory(`${directory}/${name}`)) || realPath(directory) === '/') return false;
  const isLibc = (name: string): boolean => name === 'libc.so.6' || name === 'ld-musl-x86_64.so.1';
  return LIBRARY_DIRECTORIES.some(
    (it) => namesIn(`${directory}/${it}`).some(isLibc) && !isThisMachines(`${directory}/${it}`),
  );
}

/** Where the one path of a check is a root file system, the run that takes it for its sysroot. */
export function inItsOwnRoot(run: Run, [sysroot, ...others]: string[]): Run {
  const { settings, session } = run;
  const mayChoose = others.length === 0 && settings.sysroot === null && !settings.standalone;
  if (sysroot === undefined || !mayChoose || !isRootFileSystem(sysroot)) return run;
  run.warn({
    path: sysroot,
    message: "a root file system, so it is checked as its own --sysroot, without this machine's libraries",
  });
  return { ...run, settings: { ...settings, sysroot }, files: new Files(session, new Root(sysroot)) };
}

function isThisMachines(directory: string): boolean {
  return LIBRARY_DIRECTORIES.some((it) => realPath(`/${it}`) === realPath(directory));
}

function isBuiltForAndroid({ files }: Run, file: LinkedFile): boolean {
  const { interpreter, needed } = file;
  if (interpreter?.startsWith('/system/bin/linker')) return true;
  if (!needed.includes('libc.so')) return false;
  const ofLibc = files.versionsOf(file).needed.find(({ library }) => library === 'libc.so')?.versions ?? [];
  return needed.includes('liblog.so') || needed.includes('libandroid.so') || ofLibc.some((it) => it.startsWith('LIBC'));
}

export interface Foreigners {
  /** The platform or root file system that a file belongs to; null for one of ours. */
  homeOf(located: Located): { reason: 'other-platform' | 'other-root'; name: string | null } | null;
  warnings: Warning[];
}

export function findForeigners(run: Run, swept: Located[], directories: string[]): Foreigners {
  const { sysroot } = run.settings;
  const linked = swept.filter(isLocatedLinked);
  const loaders = linked.filter(({ path }) => path.includes('/ld-'));
  const roots = unique(loaders.flatMap(({ path }) => LOADER.exec(path)?.[1] ?? [])).filter(
    (root) => root !== '' && root !== sysroot && directories.some((it) => isWithin(root, it)) && isRootFileSystem(root),
  );
  // A file that needs no C library says nothing about the platform.
  const hasOurs = linked.some(({ file }) => file.needed.includes('libc.so.6'));
  const hasMusl = isFile(run.files.root.follow(run.files.root.locate('/lib/ld-musl-x86_64.so.1')));
  /** musl-gcc's output is checked where its loader is installed, unless it is laid out as one of several builds. */
  const isForElsewhere = ({ path, file }: Located<LinkedFile>): boolean =>
    !hasMusl ||
    file.needed.some((name) => name.startsWith('libc.musl-')) ||
    directories.some((it) => isWithin(path, it) && /musl|alpine/i.test(path.slice(it.length)));
  const isMuslSystem = sysroot !== null && hasMusl;
  return {
    homeOf(located) {
      if (roots.some((root) => isWithin(located.path, root))) return { reason: 'other-root', name: null };
      if (!isLocatedLinked(located)) return null;
      if (isBuiltForAndroid(run, located.file)) return { reason: 'other-platform', name: 'Android' };
      const isMusls = hasOurs && !isMuslSystem && isBuiltForMusl(located.file) && isForElsewhere(located);
      return isMusls ? { reason: 'other-platform', name: 'musl' } : null;
    },
    warnings: roots.map((path) => ({
      path,
      message: 'a root file system of its own, which is passed over; check it by itself, or with --sysroot',
    })),
  };
}
