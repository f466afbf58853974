#!/usr/bin/env node
// Runs the chunks in dist/cli with the bytecode that the build left beside each, since compiling them would take longer
// than most checks. V8 accepts bytecode from another release of Node and crashes on it, so a cache names its maker.
const { existsSync, readFileSync, statSync, writeFileSync, writeSync } = require('node:fs');
const { dirname } = require('node:path');
const { Script } = require('node:vm');

const dist = `${dirname(__dirname)}/dist`;
if (!existsSync(`${dist}/cli/main.js`)) {
  writeSync(2, `linkcheck: not built yet: run "npm run build" in ${dirname(dist)}.\n`);
  process.exit(2);
}

// Distributions build one release in different ways. The program's size and its configuration tell those apart.
const size = statSync(process.execPath, { throwIfNoEntry: false })?.size;
const identity = JSON.stringify([size, process.versions, process.config.variables]);
// V8 copies bytecode that does not begin at a whole word.
const maker = Buffer.alloc((Buffer.byteLength(identity) | 7) + 1, `${identity}        `);

const scripts = new Map();
const modules = {};

/** V8 takes bytecode, Node's own too, only under the flags that it was made with. The running program changes some. */
const untuned = (work) => (modules['./main.js']?.withDefaultEngine ?? ((it) => it()))(work);

function compile(filename) {
  const cache = existsSync(`${filename}.cache`) ? readFileSync(`${filename}.cache`) : null;
  const cachedData = cache?.subarray(0, maker.length).equals(maker) ? cache.subarray(maker.length) : undefined;
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
  scripts.set(filename, script);
  return script;
}

function load(name) {
  if (modules[name]) return modules[name];
  if (!name.startsWith('./')) return (modules[name] = untuned(() => require(name)));
  untuned(() => compile(`${dist}/cli/${name.slice(2)}`)).runInThisContext()((modules[name] = {}), load, dist);
  return modules[name];
}

exports.saveCodeCaches = () =>
  untuned(() => {
    for (const [filename, script] of scripts)
      writeFileSync(`${filename}.cache`, Buffer.concat([maker, script.createCachedData()]));
  });

load('./main.js');
