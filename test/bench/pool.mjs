// Where workers start to pay: sweeps of more and more copies of LLVM's archives, whose members all have to be opened.

import { availableParallelism } from 'node:os';
import { inScratch, LLVM, ms, sh, SYSTEM, times, verified } from './measure.mjs';

export default function pool() {
  const cores = String(availableParallelism());
  inScratch((scratch) => {
    sh(`mkdir out; cp ${SYSTEM}/libz.so.1 out`, scratch);
    for (let copies = 0; copies <= 8; copies = copies * 2 || 1) {
      sh(`for copy in $(seq ${copies}); do mkdir -p out/$copy; cp -u ${LLVM}/*.a out/$copy; done`, scratch);
      const commands = [['--jobs', '1'], ['--jobs', cores], []].map((jobs) =>
        verified([...jobs, 'out'], ({ ok }) => ok, scratch),
      );
      const [one, all, chosen] = times(commands, 5, scratch).map(ms);
      const files = Number(sh('find out -type f | wc -l', scratch));
      console.log(`  ${files} files: ${one} on one thread, ${all} on ${cores} workers, ${chosen} by default`);
    }
  });
}
