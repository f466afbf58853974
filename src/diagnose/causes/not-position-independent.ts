import { because, refused, type Detector } from './evidence';

export const notPositionIndependent: Detector = (evidence) => {
  const misses = refused(evidence, 'fixed-address');
  if (!misses[0]) return null;
  const advice = `Defined in ${misses[0].path}, whose code cannot go into a shared library. Rebuild that with -fPIC (in CMake, POSITION_INDEPENDENT_CODE), then link it.`;
  return because('not-position-independent', advice, misses);
};
