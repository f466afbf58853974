/**
 * Stands in for the linker of a program that uses one static or object library, and checks that library against the
 * others on the link line. linkcheck.cmake runs it as: check-unit.mjs SOURCE_DIR OPTION... -- LINK_COMMAND...
 */
import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const LINKCHECK = fileURLToPath(new URL('../bin/linkcheck.js', import.meta.url));
const OPTIONS_WITH_A_VALUE = new Set(['-o', '-L', '-l', '-Xlinker', '-T']);

/** CMake quotes the words of a response file as a shell would. */
function expand(word) {
  if (!word.startsWith('@')) return word;
  const words = readFileSync(word.slice(1), 'utf8').match(/(?:"[^"]*"|\\.|[^\s"])+/g) ?? [];
  return words.map((quoted) => quoted.replace(/\\(.)|"/g, '$1'));
}

function readLinkLine([driver, ...words]) {
  const line = { output: '', objects: [], libraries: [], declared: [] };
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (OPTIONS_WITH_A_VALUE.has(word)) word += words.shift();
    if (word.startsWith('-o')) line.output = word.slice(2);
    else if (word.startsWith('-L')) line.declared.push('-L', resolve(word.slice(2)));
    else if (word.startsWith('-l')) line.declared.push(word);
    else if (word === '-pthread') line.declared.push('-lpthread');
    else if (word === '-fopenmp') line.declared.push(/clang/.test(driver) ? '-lomp' : '-lgomp');
    else if (word.startsWith('-') || basename(word).startsWith('linkcheck-probe.')) continue;
    else if (word.endsWith('.o')) line.objects.push(resolve(word));
    else if (/\.(a|so(\.\d.*)?)$/.test(word)) line.libraries.push(resolve(word));
  }
  return line;
}

const [sourceDirectory, ...args] = process.argv.slice(2);
const options = args.slice(0, args.indexOf('--'));
const { output, objects, libraries, declared } = readLinkLine(args.slice(options.length + 1).flatMap(expand));
const unit = objects.length > 0 ? objects : libraries.splice(0, 1);
// As -l, another archive gives only the members that are needed.
for (const path of libraries) declared.push('-L', dirname(path), `-l:${basename(path)}`);

rmSync(output, { force: true });
const command = [LINKCHECK, ...options, ...declared, '--', ...unit];
const { status } = spawnSync(process.execPath, command, { cwd: sourceDirectory, stdio: 'inherit' });
if (status === 0) writeFileSync(output, 'passed\n');
process.exitCode = status ?? 2;
