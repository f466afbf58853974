import { toInputError, type InputError } from '../../model/errors';
import type { Unpacked } from '../../native/generated';
import { isRefusal } from '../../native/types';
import type { Run } from '../../run';
import { groupBy, unique } from '../../support/collections';
import type { Bundle } from '../index';

export interface UnpackedBundle extends Unpacked {
  path: string;
  directory: string;
}

/** Unpacks each bundle into a directory of its own. One that is damaged leaves nothing. */
export async function unpackAll(
  run: Run,
  bundles: Bundle[],
  makeScratch: () => string,
): Promise<{ unpacked: UnpackedBundle[]; errors: InputError[] }> {
  const [unpacked, errors]: [UnpackedBundle[], InputError[]] = [[], []];
  let scratch: string;
  try {
    scratch = makeScratch();
  } catch (thrown) {
    return { unpacked, errors: bundles.map(({ path }) => toInputError(thrown, path)) };
  }
  const parts = bundles.flatMap(({ path, layout }, number) =>
    layout.parts.map((members) => ({ path, members, directory: `${scratch}/unpacked/${number}` })),
  );
  const heavyBytes = bundles.reduce((sum, { layout }) => sum + layout.bytes, 0);
  const requests = parts.map((part) => ({ ...part, path: run.files.root.follow(part.path) }));
  const answers = await run.session.callForEach('unpackBundles', requests, null, { heavyBytes });

  for (const [path, own] of groupBy(answers.keys(), (index) => parts[index]?.path ?? '')) {
    const directory = parts[own[0] ?? 0]?.directory ?? '';
    const refusal = own.map((index) => answers[index]).find(isRefusal);
    const done = own.flatMap((index) => answers[index] ?? []).filter((it): it is Unpacked => !isRefusal(it));
    if (refusal) {
      errors.push({ path, code: refusal.code, message: refusal.message });
      run.session.call('removeDirectory', directory);
      continue;
    }
    const files = unique(done.flatMap((it) => it.files)).sort();
    const others = done.reduce((sum, it) => sum + it.others, 0);
    unpacked.push({ path, directory, files, links: done.flatMap((it) => it.links), others });
  }
  return { unpacked, errors };
}
