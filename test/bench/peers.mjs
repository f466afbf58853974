// The everyday jobs, beside the tools that people use for them today.

import { inScratch, judge, LLVM, ms, onAllCores, peakMiB, sh, SYSTEM, times, verified } from './measure.mjs';

const TYPE_ID = '_ZN4mlir6detail14TypeIDResolverINS_4math5FmaOpEvE2idE';

function sweep(scratch) {
  const count = Number(sh(`find ${SYSTEM} -type f -name '*.so*' -size +1 | tee libraries | wc -l`, scratch));
  const ours = verified(['--json', SYSTEM], ({ artifacts }) => artifacts.length >= count * 0.9);
  const [own, ldd] = times([ours, onAllCores('libraries', 20, 'ldd', '-r')], 7, scratch);
  judge(`sweep of ${count} libraries, times faster than ldd -r`, ldd / own, { atLeast: 8 }, `${ms(own)}, ${ms(ldd)}`);
  judge('its peak MiB', peakMiB(ours), { atMost: 400 });
}

function single() {
  const library = `${LLVM}/libMLIR.so.19.1`;
  const ours = verified([library], ({ ok, artifacts }) => ok && artifacts[0].closure.length > 5);
  const [own, node, ldd] = times([ours, [process.execPath, '-e', '0'], ['ldd', '-r', library]], 31);
  const detail = `${ms(own)}, ${ms(node)} + ${ms(ldd)}`;
  judge('libMLIR, time over bare Node plus ldd -r', own / (node + ldd), { atMost: 1.25 }, detail);
}

function which(scratch) {
  const count = Number(sh(`ls ${LLVM}/*.a | tee archives | wc -l`, scratch));
  const isRight = ({ matches }) => matches.some(({ member }) => member === 'MathOps.cpp.o');
  const nm = onAllCores('archives', 50, 'llvm-nm-19', '-A', '-g', '--defined-only');
  const [own, peer] = times([verified(['which', '--search', LLVM, TYPE_ID], isRight), nm], 7, scratch);
  judge(
    `which over ${count} archives, times faster than llvm-nm`,
    peer / own,
    { atLeast: 3 },
    `${ms(own)}, ${ms(peer)}`,
  );
}

export default function peers() {
  for (const benchmark of [sweep, single, which]) inScratch(benchmark);
}
