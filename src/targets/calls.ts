// Meson's language and Bazel's Starlark both look like Python, and both declare a target with a call:
// `variable = function('name', key: value)`. This finds the calls and their literal strings, and evaluates nothing.

export interface Call {
  function: string;
  /** The variable that its result is assigned to. */
  variable: string | null;
  line: number;
  /** The strings in each keyword's value; those before any keyword are under the empty name. */
  strings: Map<string, string[]>;
}

interface OpenCall {
  call: Call;
  keyword: string;
  /** How many brackets are open outside the call. */
  depth: number;
}

const TOKEN =
  /#.*|'''[^]*?(?:'''|$)|"""[^]*?(?:"""|$)|'(?:[^'\\\n]|\\.)*'?|"(?:[^"\\\n]|\\.)*"?|[\w.]+|[=!<>+]=|\S|\n/g;
const NAME = /^[A-Za-z_][\w.]*$/;

export function callsIn(text: string): Call[] {
  const calls: Call[] = [];
  const open: OpenCall[] = [];
  let recent: string[] = [];
  let depth = 0;
  let line = 1;
  for (const [token] of text.matchAll(TOKEN)) {
    line += token.split('\n').length - 1;
    if (token === '\n' || token.startsWith('#')) continue;
    const [previous = '', beforePrevious, variable] = recent;
    const inner = open.at(-1);
    if (token === '(' && NAME.test(previous)) {
      const assigned = beforePrevious === '=' && depth === 0 ? (variable ?? null) : null;
      const call = { function: previous, variable: assigned, line, strings: new Map() };
      calls.push(call);
      open.push({ call, keyword: '', depth });
    } else if (inner && (token === '=' || token === ':') && depth === inner.depth + 1 && NAME.test(previous)) {
      inner.keyword = previous;
    } else if (inner && /^['"]/.test(token)) {
      addString(inner, token);
    }
    if ('([{'.includes(token)) depth++;
    if (')]}'.includes(token) && --depth === inner?.depth) open.pop();
    recent = [token, ...recent.slice(0, 2)];
  }
  return calls;
}

function addString({ call, keyword }: OpenCall, token: string): void {
  const strings = call.strings.get(keyword) ?? [];
  strings.push(token.slice(1, -1));
  call.strings.set(keyword, strings);
}
