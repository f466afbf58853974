/**
 * The linker options that linkcheck knows, without their dashes. Any other is reported as not modelled.
 * Those that bear on the verdict are interpreted in `parse.ts`.
 */

export function words(text: string): Set<string> {
  return new Set(text.trim().split(/\s+/));
}

/** Options that change the output, or what is printed, but not whether the link succeeds. */
export const INERT = words(`
  s S x X g q v V t M O strip-all strip-debug discard-all discard-locals discard-none emit-relocs verbose trace print-map
  cref stats demangle no-demangle build-id eh-frame-hdr no-eh-frame-hdr hash-style enable-new-dtags
  disable-new-dtags relax no-relax sort-common sort-section warn-common no-warn-common warn-once no-fatal-warnings
  warn-backrefs no-warn-mismatch no-warn-search-mismatch warn-shared-textrel warn-execstack no-warn-execstack
  no-warn-rwx-segments print-gc-sections no-print-gc-sections print-icf-sections print-memory-usage no-keep-memory
  reduce-memory-overheads compress-debug-sections gdb-index icf threads no-threads thread-count color-diagnostics
  no-color-diagnostics error-limit pack-dyn-relocs apply-dynamic-relocs rosegment no-rosegment Map dependency-file
  soname h dynamic-linker I no-dynamic-linker trace-symbol y auxiliary f filter F image-base Ttext-segment
  symbol-ordering-file package-metadata plugin-opt lto-O0 lto-O1
  lto-O2 lto-O3 thinlto-jobs thinlto-cache-dir thinlto-cache-policy Qy`);

/** The keywords of `-z` that are as harmless. */
export const INERT_KEYWORDS = words(`
  now lazy relro norelro execstack noexecstack origin nodelete nodlopen nodump initfirst interpose nodefaultlib global
  combreloc nocombreloc separate-code noseparate-code max-page-size common-page-size stack-size ibt shstk ibtplt
  pack-relative-relocs nopack-relative-relocs keep-text-section-prefix`);

/** Options whose value may be the next word. */
export const TAKES_VALUE = words(`
  o output l library L library-path T script dT default-script m e entry u undefined require-defined z h soname R
  just-symbols rpath rpath-link wrap defsym version-script dynamic-list export-dynamic-symbol export-dynamic-symbol-list
  exclude-libs unresolved-symbols init fini plugin plugin-opt dynamic-linker I sysroot b format O Map y trace-symbol f
  auxiliary F filter hash-style sort-section compress-debug-sections icf thread-count error-limit dependency-file mllvm
  image-base Ttext-segment Ttext Tdata Tbss section-start symbol-ordering-file retain-symbols-file undefined-glob oformat
  A architecture audit depaudit P G Y a orphan-handling out-implib`);

/** Other spellings. */
export const ALIASES: Record<string, string> = {
  '(': 'start-group',
  ')': 'end-group',
  E: 'export-dynamic',
  L: 'library-path',
  T: 'script',
  b: 'format',
  e: 'entry',
  l: 'library',
  r: 'relocatable',
  i: 'relocatable',
  u: 'undefined',
  output: 'o',
  Bshareable: 'shared',
  'pic-executable': 'pie',
  static: 'Bstatic',
  dn: 'Bstatic',
  non_shared: 'Bstatic',
  dy: 'Bdynamic',
  call_shared: 'Bdynamic',
  'add-needed': 'copy-dt-needed-entries',
  'no-add-needed': 'no-copy-dt-needed-entries',
};
