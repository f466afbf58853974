// `npm run bench` runs every benchmark, and `npm run bench -- NAME...` some. It exits 1 if a figure misses its target.

import { availableParallelism, cpus } from 'node:os';
import { buildProgram } from '../../scripts/steps.mjs';

const BENCHMARKS = [
  'peers',
  'build-tree',
  'link',
  'large-library',
  'source-lines',
  'ninja',
  'pool',
  'scaling',
  'wheels',
  'growth',
  'duplicates',
];

const names = process.argv.length > 2 ? process.argv.slice(2) : BENCHMARKS;
const unknown = names.filter((name) => !BENCHMARKS.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(', ')}. There are ${BENCHMARKS.join(', ')}.`);
  process.exit(2);
}

await buildProgram();
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, Node ${process.versions.node}`);
for (const name of names) {
  console.log(name);
  try {
    (await import(`./${name}.mjs`)).default();
  } catch (error) {
    console.log(`  NOT MEASURED: ${error.message}`);
    process.exitCode = 1;
  }
}
