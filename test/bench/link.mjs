// All four verdicts for a library linked from MLIR's archives, one dialect left out, beside one real link by each.

import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inScratch, judge, LLVM, ms, sh, times, verified } from './measure.mjs';

const SOURCE = `namespace mlir { class RewritePatternSet; void populateUpliftToFMAPatterns(RewritePatternSet &); }
extern "C" void *mlirGetDialectHandle__math__();
extern "C" void *setUp(mlir::RewritePatternSet *patterns) {
  mlir::populateUpliftToFMAPatterns(*patterns);
  return mlirGetDialectHandle__math__();
}`;
const LINKERS = ['bfd', 'gold', 'lld', 'mold'];

export default function link() {
  inScratch((scratch) => {
    writeFileSync(join(scratch, 'capi.cc'), SOURCE);
    sh('g++ -fPIC -c capi.cc', scratch);
    const names = readdirSync(LLVM).filter((name) => /^libMLIR(?!MathDialect\.a).*\.a$/.test(name));
    const group = ['-Wl,--start-group', ...names.map((name) => join(LLVM, name)), '-Wl,--end-group'];
    const command = ['g++', '-shared', '-o', 'libcapi.so', 'capi.o', ...group, `-L${LLVM}`, '-lLLVM'];
    const isRight = ({ verdicts, fixes }) =>
      LINKERS.every((linker) => verdicts[linker] === 'links') && fixes[0].add[0].target === 'MLIRMathDialect';
    const real = LINKERS.map((linker) => [...command, `-fuse-ld=${linker}`, `-B${LLVM}/../bin`]);
    for (const words of real) sh(words.join(' '), scratch);
    const [own, ...linkers] = times([verified(['link', '--', ...command], isRight, scratch), ...real], 7, scratch);
    const detail = [ms(own), ...LINKERS.map((linker, index) => `${linker} ${ms(linkers[index])}`)].join(', ');
    judge(
      `${names.length} archives, four verdicts and the fix over one bfd link`,
      own / linkers[0],
      { atMost: 1 },
      detail,
    );
  });
}
