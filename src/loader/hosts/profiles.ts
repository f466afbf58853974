import { basename } from 'node:path';
import { perRun, type Run } from '../../run';
import { memo, once } from '../../support/collections';
import { directoryOf, isFile } from '../../support/paths';
import type { Host } from '../context';
import { besideLibrary, findErlang, findGcc, findJvm, findPython, findR, findRuby } from './installations';
import { POSTGRESQL_NAMES } from './postgresql-names';
import { isPythonName } from './python-names';

/** A program that lends symbols to the libraries that it loads. To recognise another, add an entry. */
export interface HostProfile {
  /** As in "left to …". */
  host: string;
  /** How the exports begin that mark a plugin of this host; null if any shared library may borrow these names. */
  entryPoints: string[] | null;
  /** Whether the host asks only for the entry point that ends in the file's name. */
  isNamedForFile?: boolean;
  /** References that mark a plugin too, because it registers itself by calling them. */
  registrars?: string[];
  /** A file beside the plugin that marks it too. */
  index?: string;
  /** The mangled names that are left to the host where it is not at hand. */
  names: ((name: string) => boolean) | null;
  /** The libraries that it has loaded before any plugin. */
  libraries?: RegExp;
  /** The host of the installation that a file lies in. */
  find?: (run: Run, path: string) => Host | null;
  /** Whether any library of that installation may be meant for it, whatever it exports. */
  ownsInstallation?: boolean;
}

/** Matches the names that begin with any of these words, which are regular expressions parted by white space. */
function beginning(words: string): (name: string) => boolean {
  const pattern = once(() => new RegExp(`^(?:${words.trim().replace(/\s+/g, '|')})`));
  return (name) => pattern().test(name);
}

export const HOST_PROFILES: HostProfile[] = [
  {
    host: 'the sanitizer runtime of the program',
    entryPoints: null,
    names: beginning(`__(?:a|ub|t|m|l|hwa|df|n|ty|rt)san_ __sanitizer_ __sancov_ __memprof_ __cfi_slowpath
      __safestack_ __dfsw_`),
  },
  {
    host: 'the Python interpreter',
    entryPoints: ['PyInit_', 'PyInitU_', 'PyModExport'],
    names: isPythonName,
    find: findPython,
    ownsInstallation: true,
  },
  {
    host: 'the Java virtual machine',
    entryPoints: ['Java_', 'JNI_OnLoad', 'Agent_OnLoad', 'Agent_OnAttach'],
    names: beginning('JNI_(?:CreateJavaVM|Get) JVM_ jio_ JNU_ AsyncGetCallTrace$'),
    libraries: /^lib(?:jvm|java|jli)\.so$/,
    find: findJvm,
    ownsInstallation: true,
  },
  {
    host: 'Node.js',
    entryPoints: ['napi_register_module_v', 'node_register_module_v'],
    registrars: ['napi_module_register', 'node_module_register'],
    names: beginning('napi_ node_api_ node_module_register$ uv_ _Z(?:T[VI])?NK?(?:2v8|4node|5cppgc)'),
  },
  {
    host: 'the Perl interpreter',
    entryPoints: ['boot_'],
    names: beginning('Perl_ PerlIO PerlProc_ PL_ perl_ perlsio_'),
    find: besideLibrary(/\/perl[^/]*\//, ['perl']),
  },
  {
    host: 'the Ruby interpreter',
    entryPoints: ['Init_'],
    isNamedForFile: true,
    names: beginning('rb_ ruby_ rbimpl_ onig(?:enc)?_ Onig'),
    find: findRuby,
  },
  { host: 'the Lua interpreter', entryPoints: ['luaopen_'], names: beginning('lua_ luaL_ luaJIT_ luaopen_') },
  {
    host: 'the Tcl interpreter',
    entryPoints: [],
    registrars: [
      'Tcl_PkgProvide',
      'Tcl_PkgProvideEx',
      'Tcl_PkgInitStubsCheck',
      'Tcl_CreateObjCommand',
      'Tcl_CreateCommand',
    ],
    index: 'pkgIndex.tcl',
    names: beginning('Tcl_'),
    find: besideLibrary(/./, ['tclsh', 'tclsh9.0', 'tclsh8.6']),
  },
  {
    host: 'the PostgreSQL server',
    entryPoints: ['Pg_magic_func'],
    names: beginning(POSTGRESQL_NAMES),
    find: besideLibrary(/./, ['postgres']),
  },
  { host: 'the debugger', entryPoints: ['td_ta_new'], names: beginning('ps_') },
  { host: 'the Erlang VM', entryPoints: ['nif_init'], names: beginning('enif_'), find: findErlang },
  {
    host: 'the R interpreter',
    entryPoints: ['R_init_'],
    names: beginning(`Rf_ R_ (?:R|RE)v?printf$ (?:INTEGER|REAL|LOGICAL|RAW|COMPLEX|TYPEOF|X?LENGTH)(?:_RO|_ELT)?$
      (?:SET_)?(?:STRING|VECTOR)_ELT$ (?:SET)?C[AD]+R$ (?:Get|Put)RNGstate$ (?:unif|norm|exp)_rand$`),
    libraries: /^libR\.so$/,
    find: findR,
  },
  { host: 'GCC', entryPoints: ['plugin_is_GPL_compatible'], names: null, find: findGcc },
  {
    host: 'the MLIR tool',
    entryPoints: ['mlirGetDialectPluginInfo', 'mlirGetPassPluginInfo'],
    names: beginning('_Z(?:T[VIS]|GVZ|Z|Th[n\\d]+_)?NK?4(?:mlir|llvm)'),
    find: besideLibrary(/./, ['mlir-opt']),
  },
  {
    host: 'the LLVM tool',
    entryPoints: ['llvmGetPassPluginInfo'],
    names: beginning('_Z(?:T[VIS]|Th[n\\d]+_)?NK?4llvm LLVM[A-Z]'),
    find: besideLibrary(/./, ['opt', 'clang']),
  },
];

export const ENTRY_POINTS = HOST_PROFILES.flatMap((profile) => profile.entryPoints ?? []);

const knownFiles = perRun(() => new Map<string, boolean>());
const hasFile = (run: Run, path: string): boolean => memo(knownFiles(run), path, () => isFile(path));

/** The hosts of a plugin that has these `ENTRY_POINTS` among its exports; without one, by the names that it lacks. */
export function profilesOf(run: Run, path: string, exports: string[], lacking: () => string[]): HostProfile[] {
  const isEntered = ({ entryPoints, isNamedForFile }: HostProfile): boolean | undefined =>
    isNamedForFile
      ? entryPoints?.some((it) => exports.includes(it + basename(path).replace(/\..*/, '')))
      : entryPoints?.some((it) => exports.some((name) => name.startsWith(it)));
  const byEntryPoint = exports.length > 0 ? HOST_PROFILES.filter(isEntered) : [];
  if (byEntryPoint.length > 0) return byEntryPoint;
  const names = lacking();
  return HOST_PROFILES.filter(
    ({ registrars, index }) =>
      registrars?.some((it) => names.includes(it)) ||
      (index !== undefined && hasFile(run, `${directoryOf(path)}/${index}`)),
  );
}

/** Those whose names any shared library may leave to the program. */
export const ANY_PROGRAM = HOST_PROFILES.filter(({ entryPoints }) => entryPoints === null);
