import type { Outline } from '../../native/names';

/** Symbols that a framework's macro or generator defines, and that nobody writes by hand. */
const IDIOMS: [path: RegExp, advice: string][] = [
  [
    /^mlir::detail::TypeIDResolver::id$/,
    "A TypeID is defined by MLIR_DEFINE_EXPLICIT_TYPE_ID, which for a generated op, type or attribute stands in the dialect's .cpp.inc. Include that file in one source (with GET_OP_CLASSES or its like), or build and link the dialect's library.",
  ],
  [
    /::(?:staticMetaObject|qt_metacall|qt_metacast|metaObject)$/,
    "Qt's moc generates this. Run it on the class's header (in CMake, AUTOMOC), and compile its output.",
  ],
];

export function adviceOnIdiom({ path }: Outline): string | undefined {
  const name = path.join('::');
  return IDIOMS.find(([pattern]) => pattern.test(name))?.[1];
}
