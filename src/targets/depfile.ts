// A depfile is the make rule that a compiler writes about its own run: `object: source header...`.
// A backslash continues a line or protects a space or `#`, and `$$` is a dollar sign.

/** The inputs of each output that the text has a rule for. */
export function parseDepfile(text: string): Map<string, string[]> {
  const rules = new Map<string, string[]>();
  for (const line of text.replace(/\\\r?\n/g, ' ').split('\n')) {
    const colon = line.search(/:(?:\s|$)/);
    if (colon < 0 || line.startsWith('#')) continue;
    const inputs = makeWords(line.slice(colon + 1));
    for (const output of makeWords(line.slice(0, colon))) {
      const known = rules.get(output) ?? [];
      rules.set(output, known);
      for (const input of inputs) known.push(input);
    }
  }
  return rules;
}

function makeWords(text: string): string[] {
  const words = text.match(/(?:\\[ #]|\S)+/g) ?? [];
  return words.map((word) => word.replace(/\\([ #:])|\$(\$)/g, '$1$2'));
}
