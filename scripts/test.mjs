/** `npm test` runs every test. `npm test -- FILTER` runs those vitest files alone. */
import { buildPackage } from './steps.mjs';
import { requireCompiler, requirePlatform, requireRust, runOrStop } from './tools.mjs';

const filters = process.argv.slice(2);
requirePlatform();
requireRust();
requireCompiler('g++', "build the tests' inputs");
await buildPackage();
if (filters.length === 0) runOrStop('cargo', ['test', '--quiet'], 'inherit');
runOrStop('node_modules/.bin/vitest', ['run', ...filters], 'inherit');
