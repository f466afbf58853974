import { POSTGRESQL_NAMES } from './postgresql-names';

/** A program that lends symbols to the libraries that it loads. To recognise another, add an entry. */
export interface HostProfile {
  /** As in "left to …". */
  host: string;
  /** How the exports begin that mark a plugin of this host; null if any shared library may borrow these names. */
  entryPoints: string[] | null;
  /** References that mark a plugin too, because it registers itself by calling them. */
  registrars?: string[];
  /** The mangled names that the host lends. */
  names: RegExp;
  /** Where the host is installed, from the plugin's directory. If it is there, it lends its exports too. */
  program?: string;
}

/** Matches the names that begin with any of these words, which are regular expressions parted by white space. */
function beginning(words: string): RegExp {
  return new RegExp(`^(?:${words.trim().split(/\s+/).join('|')})`);
}

export const HOST_PROFILES: HostProfile[] = [
  {
    host: 'the sanitizer runtime of the program',
    entryPoints: null,
    names: beginning(`__(?:a|ub|t|m|l|hwa|df|n|ty|rt)san_ __sanitizer_ __sancov_ __memprof_ __cfi_slowpath
      __safestack_ __dfsw_`),
  },
  { host: 'the Python interpreter', entryPoints: ['PyInit', 'PyModExport'], names: beginning('_?Py') },
  {
    host: 'Node.js',
    entryPoints: ['napi_register_module_v', 'node_register_module_v'],
    registrars: ['napi_module_register', 'node_module_register'],
    names: beginning('napi_ node_api_ node_module_register$ uv_ _Z(?:T[VI])?NK?(?:2v8|4node|5cppgc)'),
  },
  { host: 'the Perl interpreter', entryPoints: ['boot_'], names: beginning('Perl PL_ perl_ perlsio_') },
  { host: 'the Ruby interpreter', entryPoints: ['Init_'], names: beginning('rb_ ruby_ rbimpl_ onig(?:enc)?_ Onig') },
  { host: 'the Lua interpreter', entryPoints: ['luaopen_'], names: beginning('lua_ luaL_ luaJIT_ luaopen_') },
  {
    host: 'the PostgreSQL server',
    entryPoints: ['Pg_magic_func'],
    names: beginning(POSTGRESQL_NAMES),
    program: '../bin/postgres',
  },
  { host: 'the debugger', entryPoints: ['td_ta_new'], names: beginning('ps_') },
  { host: 'the Erlang VM', entryPoints: ['nif_init'], names: beginning('enif_') },
  { host: 'the R interpreter', entryPoints: ['R_init_'], names: beginning('Rf_ R_ (?:R|RE)printf$') },
];
