// A static CMake tree that repacks LLVM's archives under LLVM's own dependency graph, with ten edges lost.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { inScratch, judge, LLVM, ms, onAllCores, sh, times, verified } from './measure.mjs';

/** By target. None of them is made good by another edge. */
const LOST = {
  LLVMAnalysis: 'LLVMProfileData',
  LLVMBitWriter: 'LLVMAnalysis',
  LLVMCodeGen: 'LLVMScalarOpts',
  LLVMCore: 'LLVMRemarks',
  LLVMIRReader: 'LLVMAsmParser',
  LLVMMCDisassembler: 'LLVMMC',
  LLVMObject: 'LLVMTextAPI',
  LLVMOption: 'LLVMSupport',
  LLVMPasses: 'LLVMCoroutines',
  LLVMSymbolize: 'LLVMDebugInfoBTF',
};

function writeProject(scratch) {
  const exported = readFileSync(`${LLVM}/cmake/llvm/LLVMExports.cmake`, 'utf8');
  const blocks = exported.split('# Create imported target ').filter((block) => block.includes('STATIC IMPORTED'));
  const nameOf = (block) => block.slice(0, block.indexOf('\n'));
  const libraries = blocks.filter((block) => block.startsWith('LLVM') && existsSync(`${LLVM}/lib${nameOf(block)}.a`));
  const names = libraries.map(nameOf);
  const commands = libraries.map((block) => {
    const name = nameOf(block);
    const listed = /INTERFACE_LINK_LIBRARIES "(.*)"/.exec(block)?.[1].split(';') ?? [];
    const objects = sh(`mkdir ${name} && ar x --output ${name} ${LLVM}/lib${name}.a && echo ${name}/*`, scratch);
    return `add_library(${name} STATIC ${objects})
      set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
      target_link_libraries(${name} PUBLIC ${listed.filter((it) => names.includes(it) && it !== LOST[name]).join(' ')})`;
  });
  const heading = ['cmake_minimum_required(VERSION 3.16)', 'project(repacked CXX)'];
  writeFileSync(`${scratch}/CMakeLists.txt`, [...heading, ...commands].join('\n'));
  return names.length;
}

export default function buildTree() {
  inScratch((scratch) => {
    const count = writeProject(scratch);
    sh('cmake -GNinja -B build && ninja -C build && ls build/*.a > archives', scratch);
    const isNoticed = (findings, [user, lost]) =>
      findings.some(({ artifact, providers }) => artifact.endsWith(`lib${user}.a`) && providers[0]?.target === lost);
    const isRight = ({ findings }) => Object.entries(LOST).every((edge) => isNoticed(findings, edge));
    const nm = onAllCores('archives', 20, 'llvm-nm-19', '-g');
    const [own, peer] = times([verified(['build'], isRight, scratch), nm], 11, scratch);
    judge(`${count} targets, times faster than llvm-nm`, peer / own, { atLeast: 1 }, `${ms(own)}, ${ms(peer)}`);
  });
}
