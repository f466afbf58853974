import { because, describeProvider, type Detector } from './evidence';

export const dependencyCycle: Detector = ({
  choice: {
    usable: [best],
  },
}) => {
  if (!best?.cycle) return null;
  const cycle = [...best.cycle, best.cycle[0]].join(' → ');
  const advice = `Defined in ${describeProvider(best)}, but linking that would close the cycle ${cycle}, which the build system refuses. Move the shared code into a third library, or merge the two.`;
  return because('dependency-cycle', advice, []);
};
