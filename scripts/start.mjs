/** `npm start -- ARGUMENTS`: builds what is missing or stale, then runs linkcheck where the user typed the command. */
import { createRequire } from 'node:module';
import { buildProgram } from './steps.mjs';

await buildProgram();
process.chdir(process.env.INIT_CWD ?? '.');
createRequire(import.meta.url)('../bin/linkcheck.js');
