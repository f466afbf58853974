// A library with over a gigabyte of device code, beside an empty one.

import { existsSync, statSync } from 'node:fs';
import { inScratch, judge, ms, peakMiB, sh, SYSTEM, times, verified } from './measure.mjs';

const LARGE = process.env.LARGE_LIBRARY ?? `${SYSTEM}/librocsparse.so.0`;

export default function largeLibrary() {
  if (!existsSync(LARGE)) throw new Error('install librocsparse0, or give its library in LARGE_LIBRARY');
  inScratch((scratch) => {
    sh('g++ -shared -x c++ /dev/null -o libsmall.so -Wl,--no-as-needed -lm', scratch);
    const large = verified([LARGE], ({ ok, artifacts }) => ok && artifacts[0].devices.length > 1);
    const [own, small] = times([large, verified(['libsmall.so'], ({ ok }) => ok, scratch)], 31, scratch);
    const size = `${(statSync(LARGE).size / 1e9).toFixed(1)} GB`;
    judge(`${size}, time over that of an empty C++ library`, own / small, { atMost: 2 }, `${ms(own)}, ${ms(small)}`);
    judge('its peak MiB', peakMiB(large), { atMost: 150 });
  });
}
