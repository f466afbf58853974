import { callAddon } from './addon';
import type { Batch } from './pool';

/** A worker parses into the run's shared store, and hands back only what the call answers. */
export default function work({ handle, name, items, argument }: Batch): unknown[] {
  return callAddon(handle, name, [items, argument]);
}
