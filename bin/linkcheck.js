#!/usr/bin/env node
// Runs dist/cli.js with the bytecode that the build left beside it, since compiling it would take longer than most
// checks. V8 accepts bytecode from another release of Node and crashes on it, so the cache names the build that made it.
const { existsSync, readFileSync, statSync, writeFileSync, writeSync } = require('node:fs');
const { dirname } = require('node:path');
const { Script } = require('node:vm');

const dist = `${dirname(__dirname)}/dist`;
const filename = `${dist}/cli.js`;
// Bytecode takes time to load too. The check that follows each link of a library needs half of it, and has its own.
const isAboutLibrary = /\.so[.\d]*$/.test(process.argv.at(-1)) && !process.argv.includes('--');
const cacheFile = `${dist}/${isAboutLibrary ? 'library' : 'cli'}.cache`;
if (!existsSync(filename)) {
  writeSync(2, `linkcheck: not built yet: run "npm run build" in ${dirname(dist)}.\n`);
  process.exit(2);
}

// Distributions build one release in different ways. The program's size and its configuration tell those apart.
const size = statSync(process.execPath, { throwIfNoEntry: false })?.size;
const build = Buffer.from(`${JSON.stringify([size, process.versions, process.config.variables])}\n`);
const cache = existsSync(cacheFile) ? readFileSync(cacheFile) : null;
const cachedData = cache?.subarray(0, build.length).equals(build) ? cache.subarray(build.length) : undefined;

const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
exports.saveCodeCache = () => writeFileSync(cacheFile, Buffer.concat([build, script.createCachedData()]));
// Each of the bundle's files asks for `node:path` anew.
const modules = {};
script.runInThisContext()((name) => (modules[name] ??= require(name)), dist);
