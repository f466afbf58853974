#!/usr/bin/env node
// Runs dist/cli.js with the bytecode that the build left beside it, since compiling it would take longer than most
// checks. V8 passes over bytecode from another version of Node, and compiles as usual.
const { existsSync, readFileSync, writeSync } = require('node:fs');
const { dirname } = require('node:path');
const { Script } = require('node:vm');

const dist = `${dirname(__dirname)}/dist`;
const [filename, cache] = [`${dist}/cli.js`, `${dist}/cli.cache`];
if (!existsSync(filename)) {
  writeSync(2, `linkcheck: not built yet: run "npm run build" in ${dirname(dist)}.\n`);
  process.exit(2);
}
const source = `(function (require, __dirname) {${readFileSync(filename, 'latin1')}\n})`;
exports.script = new Script(source, { filename, cachedData: existsSync(cache) ? readFileSync(cache) : undefined });
exports.script.runInThisContext()(require, dist);
