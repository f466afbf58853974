import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT, sandbox } from '../support/sandbox';
import { validated } from '../support/schema';
import { needs } from '../support/tools';

const NPM_INSTALL = 'npm install --prefer-offline --no-audit --no-fund';
const BUILD_TIMEOUT_MS = 1_800_000;

/** The environment of a user's shell, without what `npm test` adds to it. */
const OUTSIDE_NPM = {
  ...Object.fromEntries(
    Object.keys(process.env).flatMap((key) =>
      /^npm_(package|lifecycle|config_local_prefix)|^INIT_CWD$/.test(key) ? [[key, undefined]] : [],
    ),
  ),
  PATH: process.env.PATH.split(':')
    .filter((directory) => !directory.includes('node_modules'))
    .join(':'),
};

const CONSUMER = `import { check, exitStatus, render, type Finding } from 'linkcheck';
check(['libgap.so'], { failOn: 'warning', jobs: 2 }).then((report) => {
  const first: Finding | undefined = report.findings[0];
  console.log(exitStatus(report), first?.symbol?.name, render('text', report, { cwd: '/' }).includes('gap'));
});
// @ts-expect-error: the options are typed.
() => check([], { failOn: 'sometimes' });
`;

function userProject() {
  const box = sandbox();
  box.write('package.json', '{ "private": true }');
  box.library('libgap.so', 'int gap(void); int f(void) { return gap(); }');
  box.library('libfine.so', 'int f(void) { return 0; }');
  box.archive('libpart.a', { 'part.c': 'int part(void) { return 0; }' });
  return box;
}

/** A copy of the checkout as a fresh clone has it. */
function copySources(box) {
  const built = ['.git', 'node_modules', 'dist', 'target'];
  for (const name of readdirSync(ROOT).filter((entry) => !built.includes(entry)))
    cpSync(join(ROOT, name), box.path(`clone/${name}`), {
      recursive: true,
      preserveTimestamps: true,
      filter: (path) => !path.endsWith('/target'),
    });
}

/** An environment in which only these programs exist. */
function withOnly(box, programs) {
  box.sh('mkdir -p only');
  for (const program of programs) symlinkSync(box.sh(`command -v ${program}`).trim(), box.path(`only/${program}`));
  return { ...OUTSIDE_NPM, PATH: box.path('only'), CARGO_HOME: box.path('only') };
}

function expectWorking(box, env) {
  const { status, stdout } = box.try('node_modules/.bin/linkcheck --json --jobs 2 libgap.so libfine.so libpart.a', env);
  expect(validated(JSON.parse(stdout))).toMatchObject({ errors: [], warnings: [], summary: { checked: 3 } });
  expect(status).toBe(1);

  for (const extension of ['cts', 'mts']) box.write(`bot.${extension}`, CONSUMER);
  box.sh(
    `node '${ROOT}/node_modules/typescript/bin/tsc' --strict --module node16 --skipDefaultLibCheck bot.cts bot.mts`,
  );
  expect(box.sh('node bot.cjs; node bot.mjs', env)).toBe('1 gap true\n1 gap true\n');
  box.sh('cd node_modules/linkcheck && ls cmake/linkcheck.cmake cmake/check-unit.mjs schemas/config.schema.json');
}

describe('an installation', () => {
  test('from the tarball needs no Rust and no compiler', () => {
    const box = userProject();
    box.sh(`cd '${ROOT}' && npm pack --ignore-scripts --pack-destination '${box.dir}'`, OUTSIDE_NPM);
    const env = withOnly(box, ['bash', 'sh', 'node', 'npm']);
    box.sh(`${NPM_INSTALL} ./linkcheck-*.tgz`, env);
    expectWorking(box, env);

    // The compiled code that was made for another Node is passed over.
    box.write('node_modules/linkcheck/dist/cli/main.js.cache', 'from another release');
    expect(box.try('node_modules/.bin/linkcheck libfine.so').status).toBe(0);

    box.write('node_modules/linkcheck/dist/linkcheck.node', 'for another platform');
    const { status, output } = box.try('node_modules/.bin/linkcheck libfine.so');
    expect([status, output]).toEqual([2, expect.stringContaining(`${process.platform}-${process.arch}`)]);
    expect(output).not.toMatch(/^\s+at /m);
  });

  const nodes = ['20.17', '24'].map((release) => `/opt/newest/node-${release}/bin`);
  test.runIf(needs(...nodes.map((bin) => `${bin}/node`))).each(nodes)('from the tarball works under %s', (bin) => {
    const box = userProject();
    box.sh(`cd '${ROOT}' && npm pack --ignore-scripts --pack-destination '${box.dir}'`, OUTSIDE_NPM);
    box.sh(`${NPM_INSTALL} ./linkcheck-*.tgz`, OUTSIDE_NPM);
    expectWorking(box, { ...OUTSIDE_NPM, PATH: `${bin}:${OUTSIDE_NPM.PATH}` });
  });

  test.runIf(needs('git'))('from a git URL builds itself', { timeout: BUILD_TIMEOUT_MS }, () => {
    const box = userProject();
    copySources(box);
    box.sh(
      'cd clone && git init -q && git add -A && git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm test',
    );
    // Unoptimized, and with the addon's dependencies kept from one run to the next, it builds several times faster.
    box.sh(`${NPM_INSTALL} 'git+file://${box.path('clone')}'`, {
      ...OUTSIDE_NPM,
      CARGO_TARGET_DIR: join(ROOT, 'target/install-test'),
      CARGO_PROFILE_RELEASE_OPT_LEVEL: '0',
      CARGO_PROFILE_RELEASE_LTO: 'off',
      CARGO_PROFILE_RELEASE_CODEGEN_UNITS: '16',
    });
    box.sh('rm -r clone');
    expectWorking(box, OUTSIDE_NPM);
  });
});

describe('in a checkout', () => {
  test('npm start takes paths from where it was typed, and prints only the report', () => {
    const box = userProject();
    const { status, stdout } = box.try(`npm --prefix '${ROOT}' start --silent -- --json libgap.so`, OUTSIDE_NPM);
    expect([status, JSON.parse(stdout).artifacts[0].path]).toEqual([1, box.path('libgap.so')]);
  });

  test.each([
    ['start', null, 'Rust is needed'],
    ['start', '1.70.0', 'Rust 1.88 or later is needed, and this is 1.70.0'],
    ['start', '1.100.0', 'cc is needed'],
    ['test', '1.100.0', 'g++ is needed'],
  ])('npm %s with cargo %s says: %s', (script, cargo, sentence) => {
    const box = sandbox();
    box.sh(`cp -r '${ROOT}/scripts' .`);
    const env = withOnly(box, ['bash', 'node']);
    if (cargo) box.sh(`printf '#!/bin/sh\\necho cargo ${cargo}' >only/cargo && chmod +x only/cargo`);
    const { status, output } = box.try(`node scripts/${script}.mjs`, env);
    expect([status, output.split('\n')]).toEqual([2, [expect.stringContaining(sentence), '']]);
  });
});
