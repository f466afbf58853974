import type { Linker } from '../../model/report';
import type { Binding, Use } from '../../native/link';
import type { OutputKind } from './command';

const OWN: Binding[] = ['internal', 'replaceable-function', 'replaceable-data'];
const IMPORTED: Binding[] = ['imported-function', 'imported-data'];
const UNDEFINED: Binding[] = ['undefined', 'undefined-weak'];
const ANY = [...OWN, ...IMPORTED, ...UNDEFINED];
const ALL: Linker[] = ['bfd', 'gold', 'lld', 'mold'];

/** In this output, these linkers refuse this use of a symbol that is bound in one of these ways. */
const REFUSALS: [OutputKind, Use, Binding[], Linker[]][] = [
  ['executable', 'local-exec', IMPORTED, ['bfd', 'lld']],
  ['pie', 'local-exec', IMPORTED, ['bfd', 'lld']],
  ['pie', 'short-address', OWN, ALL],
  ['pie', 'short-address', IMPORTED, ['bfd', 'gold', 'mold']],
  ['pie', 'short-address', ['undefined-weak'], ['bfd', 'lld']],
  ['pie', 'relative', ['imported-function'], ['bfd', 'gold']],
  ['pie', 'relative', ['undefined-weak'], ['bfd', 'lld', 'mold']],
  ['shared', 'short-address', ANY, ALL],
  ['shared', 'local-exec', ANY, ALL],
  ['shared', 'relative', ['replaceable-data', 'imported-data', ...UNDEFINED], ALL],
  ['shared', 'relative', ['replaceable-function', 'imported-function'], ['bfd', 'gold', 'lld']],
];

/** Where an address in a read-only section takes a text relocation. A program can copy or stub what it imports. */
const TEXT_RELOCATIONS: Partial<Record<OutputKind, Binding[]>> = { pie: [...OWN, 'undefined-weak'], shared: ANY };

export function refusedUses(linker: Linker, output: OutputKind, allowsTextRelocations: boolean): [Use, Binding][] {
  const rows = REFUSALS.filter(([kind, , , linkers]) => kind === output && linkers.includes(linker));
  const text = allowsTextRelocations ? [] : (TEXT_RELOCATIONS[output] ?? []);
  return [
    ...rows.flatMap(([, use, bindings]) => bindings.map((binding): [Use, Binding] => [use, binding])),
    ...text.map((binding): [Use, Binding] => ['read-only-address', binding]),
  ];
}
