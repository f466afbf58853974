import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { link, which } from '../../src/index';
import { check, code } from '../support/checking';
import { mutations } from '../support/mutate';
import { FIXTURES, sandbox } from '../support/sandbox';
import { validated } from '../support/schema';
import { needs } from '../support/tools';

/** Writes damaged copies of each specimen to `damaged/`, and returns their paths. */
function damagedFiles(box, kinds, copies) {
  box.sh(`'${FIXTURES}/specimens/build' intact ${kinds.join(' ')}`);
  const specimens = kinds.flatMap((kind) => readdirSync(box.path(`intact/${kind}`)).map((name) => [kind, name]));
  return specimens.flatMap(([kind, name], seed) =>
    [...mutations(readFileSync(box.path(`intact/${kind}/${name}`)), copies, seed)].map((bytes, index) =>
      box.write(`damaged/${index}-${kind}-${name}`, bytes),
    ),
  );
}

const untyped = ({ errors }) => errors.filter(({ code, path }) => code === 'internal' || path === null);

function expectOneReport(box, args) {
  const { status, report, peakMiB } = box.measured(`--json ${args}`);
  expect([status, untyped(validated(report))]).toEqual([2, []]);
  expect(peakMiB).toBeLessThan(1024);
  return report;
}

it('gives one report for thousands of damaged files, and still checks the intact one', () => {
  const box = sandbox();
  const paths = damagedFiles(box, ['linked', 'object', 'archive'], 250);
  const intact = box.library('damaged/libintact.so', code('f', ['absent']));
  expect(paths.length).toBeGreaterThan(3000);
  for (const args of ['damaged', '--jobs 2 damaged/*']) {
    const { findings, errors } = expectOneReport(box, args);
    expect(errors.length).toBeGreaterThan(1000);
    expect(findings.filter(({ artifact }) => artifact === intact)).toMatchObject([{ symbol: { name: 'absent' } }]);
  }
});

describe.runIf(needs('clang-19'))('damaged bitcode and device code', () => {
  it('give one report', () => {
    const box = sandbox();
    damagedFiles(box, ['bitcode', 'offload'], 60);
    for (const args of ['damaged', '--offload-arch gfx90a damaged/*'])
      expect(expectOneReport(box, args).errors.length).toBeGreaterThan(300);
  });
});

it('meets damaged files as providers, as dependencies and as link inputs', async () => {
  const box = sandbox();
  const paths = damagedFiles(box, ['linked', 'object', 'archive'], 12);
  const options = { cwd: box.dir, config: false, search: ['damaged'] };
  expect(untyped(validated(await which(['*'], options)))).toEqual([]);
  for (const path of paths) {
    const words = ['ld', '-shared', '-z', 'defs', '--gc-sections', '--whole-archive', path];
    expect(untyped(validated(await link(words, { ...options, search: [] }))), path).toEqual([]);
  }
  for (const path of paths.filter((it) => it.endsWith('libbase.so.1'))) {
    box.write('intact/linked/libbase.so.1', readFileSync(path));
    expect(untyped(await check(box, 'intact/linked/gnu-hash.so', options)), path).toEqual([]);
  }
});
