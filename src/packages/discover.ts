import { basename } from 'node:path';
import type { Finding } from '../model/report';
import { newFinding } from '../model/results';
import { compareText, groupBy, uniqueBy } from '../support/collections';
import { realPath } from '../support/paths';
import { configFilesIn } from '../targets/installed/layout';
import { pcFilesIn } from '../targets/installed/pkg-config';
import type { Package } from './types';

interface Copy {
  system: Package['system'];
  name: string;
  path: string;
}

/** The packages in the prefixes; with a name, those that CMake or pkg-config would find by it. */
export function findPackages(prefixes: string[], name: string | null): Package[] {
  const all = prefixes.flatMap(copiesIn);
  const copies = name === null ? all : all.filter((copy) => answersTo(copy, name));
  const groups = groupBy(copies, (copy) => `${copy.name.toLowerCase()} ${copy.system}`);
  return [...groups]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, group]) => {
      const [first, ...others] = uniqueBy(group, ({ path }) => realPath(path));
      if (!first) return [];
      return {
        system: first.system,
        name: name ?? first.name,
        copies: [first.path, ...others.map(({ path }) => path)],
      };
    });
}

function copiesIn(prefix: string): Copy[] {
  return [
    ...configFilesIn(prefix).map((config): Copy => ({ system: 'cmake', ...config })),
    ...pcFilesIn(prefix).map((path): Copy => ({ system: 'pkg-config', name: basename(path, '.pc'), path })),
  ];
}

/** `find_package(Acme)` takes `AcmeConfig.cmake` or `acme-config.cmake`. */
function answersTo({ name, path }: Copy, wanted: string): boolean {
  return name === (path.endsWith('-config.cmake') ? wanted.toLowerCase() : wanted);
}

/** One finding for each copy that `used` hides. */
export function shadowFindings(
  { name, copies }: Package,
  used: string,
  adviceFor?: (copy: string) => string | null,
): Finding[] {
  const hidden = copies.filter((copy) => realPath(copy) !== realPath(used));
  return hidden.map((copy) =>
    newFinding('package-shadowed', used, `this copy of ${name}, ${used}, hides ${copy}`, {
      subject: copy,
      advice:
        adviceFor?.(copy) ??
        'The search stops at the first copy. Put the prefix that you mean first, or remove the other.',
    }),
  );
}
