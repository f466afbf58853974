import { expect, it } from 'vitest';
import { check, findings } from '../support/checking';
import { seeded } from '../support/mutate';
import { sandbox } from '../support/sandbox';

const PROJECTS = Number(process.env.LOADER_PROJECTS ?? 12);
const NAMES = ['libp.so', 'libq.so', 'libr.so', 'libs.so'];
const DIRECTORIES = ['a', 'b', 'c'];
const SYMBOLS = ['f', 'g', 'h', 'i', 'j', 'k'];

/** Copies of a few libraries in a few directories, each with its own needs, search path, definitions and references. */
function randomProject(box, random) {
  const some = (items, odds) => items.filter(() => random.chance(odds));
  const commands = ['mkdir a b c stubs', 'as -o empty.o /dev/null'];
  commands.push(...NAMES.map((name) => `ld -shared -soname ${name} -o stubs/${name} empty.o`));
  const libraries = DIRECTORIES.flatMap((directory) => some(NAMES, 0.7).map((name) => [directory, name]));
  for (const [directory, name] of libraries) {
    const defined = some(SYMBOLS, 0.5);
    const used = some(
      SYMBOLS.filter((symbol) => !defined.includes(symbol)),
      0.4,
    );
    const lines = [...defined.map((it) => `.globl ${it}\n${it}: .quad 0`), ...used.map((it) => `.quad ${it}`)];
    box.write(
      `${directory}${name}.s`,
      `.data\n${[...lines, ...some(used, 0.2).map((it) => `.weak ${it}`)].join('\n')}\n`,
    );
    const path = some(
      [...DIRECTORIES].sort(() => random.below(3) - 1),
      0.6,
    ).map((it) => `$ORIGIN/../${it}`);
    const flags = [
      `--hash-style=${random.pick(['gnu', 'sysv'])}`,
      ...some([`-soname ${name}`], 0.8),
      ...(path.length > 0 ? [`--${random.pick(['enable', 'disable'])}-new-dtags -rpath '${path.join(':')}'`] : []),
      ...some(
        NAMES.filter((other) => other !== name),
        0.4,
      ).map((other) => `stubs/${other}`),
    ];
    commands.push(`as -o one.o ${directory}${name}.s && ld -shared -o ${directory}/${name} one.o ${flags.join(' ')}`);
  }
  box.sh(commands.join('\n'));
  return libraries.map((parts) => box.path(parts.join('/')));
}

it.each(Array.from({ length: PROJECTS }, (_, seed) => seed))(
  'agrees with the real loader on project %i',
  async (seed) => {
    const [box, random] = [sandbox(), seeded(seed)];
    const libraries = randomProject(box, random);
    const libraryPath = random.chance(0.5) ? [box.path(random.pick(DIRECTORIES))] : [];
    const report = await check(box, libraries, { libraryPath });
    for (const path of libraries) {
      const trace = box.try(
        `LD_LIBRARY_PATH='${libraryPath}' LD_TRACE_LOADED_OBJECTS=1 LD_WARN=1 LD_BIND_NOW=1 /lib64/ld-linux-x86-64.so.2 ${path}`,
      ).output;
      const captured = (pattern) => [...new Set([...trace.matchAll(pattern)].map(([, text]) => text))];
      const own = (rule) => findings(report, rule).filter((finding) => finding.artifact === path);
      const { closure } = report.artifacts.find((artifact) => artifact.path === path);
      expect(
        {
          loaded: closure.flatMap((entry) => entry.path ?? []),
          missing: own('missing-library').map((finding) => finding.library),
          undefined: own('undefined-symbol').map((finding) => finding.symbol.name),
        },
        path,
      ).toEqual({
        // Tracing loads a file without a soname a second time where it needs itself, which dlopen does not.
        loaded: captured(/=> (\/\S+)/g)
          .map((found) => box.path(found))
          .filter((found) => found !== path),
        missing: captured(/(\S+) => not found/g).sort(),
        undefined: captured(/undefined symbol: (\w+)/g).sort(),
      });
    }
  },
);
