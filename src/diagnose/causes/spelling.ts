const ABI_MARKS = /\[abi:[^\]]*\]|(?<=::)(?:__cxx11|__1|__2|__ndk1|__fs|_V2)::/g;
const CHAR_CLASSES =
  /std::basic_(string|istream|ostream|iostream)<char,std::char_traits<char>(?:,std::allocator<char>)?>/g;

/** A demangled name without spaces, ABI tags or the standard libraries' inline namespaces. */
export function withoutAbiMarks(demangled: string): string {
  // The old ABI has abbreviations for these classes, and demanglers may print them short.
  return demangled.replace(ABI_MARKS, '').replaceAll(' ', '').replace(CHAR_CLASSES, 'std::$1');
}

/** The inner namespace on each side, where two names differ in nothing else. Null stands for none. */
export interface Difference {
  wanted: string | null;
  found: string | null;
}

export function namespaceDifference(wanted: string, found: string): Difference | null {
  let common = 0;
  while (common < wanted.length && wanted[common] === found[common]) common++;
  const separator = wanted.lastIndexOf('::', common - 2);
  if (separator < 0 || wanted === found) return null;
  const namespaceIn = (text: string): string | null => /^(\w+)::/.exec(text.slice(separator + 2))?.[1] ?? null;
  const without = (text: string, name: string | null): string =>
    name === null ? text : text.replaceAll(`::${name}::`, '::');
  const [ours, theirs] = [namespaceIn(wanted), namespaceIn(found)];
  const guesses = [
    { wanted: null, found: theirs },
    { wanted: ours, found: null },
    { wanted: ours, found: theirs },
  ];
  return guesses.find((guess) => without(wanted, guess.wanted) === without(found, guess.found)) ?? null;
}
