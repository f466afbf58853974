import type { KnownCause } from '../../model/unresolved';
import { listOf } from '../../support/words';
import { because, fileName, refused, type Evidence } from './evidence';

/** No cause applies, but there may still be a lead. */
export function unknown(evidence: Evidence): KnownCause {
  const { referrer, wanted } = evidence;
  const shared = refused(evidence, 'hidden-reference');
  if (shared[0]) {
    const advice = `The reference has hidden visibility, so the shared library ${fileName(shared[0])} cannot meet it. Declare it with default visibility, or link an object that defines it.`;
    return because('unknown', advice, shared);
  }
  const releases = refused(evidence, 'other-release');
  if (releases.length > 0) {
    const paths = listOf(
      releases.map(({ path }) => path),
      3,
    );
    const lead = releases.length === 1 ? 'defines it, which is' : 'define it, and each is';
    const advice = `Only ${paths} ${lead} another release or copy of a library that it needs; the two must not load together. Compile against the headers of the release that is linked, or link that other one in its place.`;
    return because('unknown', advice, releases);
  }
  const [module] = refused(evidence, 'plugin');
  if (module) {
    const advice = `Only ${module.path} defines it, which is a plugin or an extension module and cannot be linked. Move that code into a library that both link.`;
    return because('unknown', advice, refused(evidence, 'plugin'));
  }
  const mayBePlugin =
    referrer.intoSharedLibrary && referrer.host === undefined && referrer.artifact === referrer.holder;
  const programs = mayBePlugin ? refused(evidence, 'program') : [];
  if (programs[0]) {
    const advice = `The program ${programs[0].path} exports it. If this library is only ever loaded by that program, name it with --host, or under "hosts" in the config.`;
    return because('unknown', advice, programs);
  }
  const plugin = mayBePlugin ? ' If this is a plugin, name its program with --host.' : '';
  const general = `No file that was searched defines it. Build the library that does, or name its directory with --search.${plugin}`;
  return because('unknown', wanted.fallbackAdvice ?? general, []);
}
