/** The steps of a build. Each skips what is fresh, and imports its tools only once they are installed. */
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { hasDependencies, refresh } from './freshness.mjs';
import { requireCompiler, requirePlatform, requireRust, root, runOrStop, say, stop } from './tools.mjs';

const ADDON = 'dist/linkcheck.node';
const DECLARATIONS = 'src/native/generated.ts';

function installDependencies() {
  if (hasDependencies()) return;
  say('installing the npm packages');
  const install = existsSync(join(root, 'node_modules')) ? ['install', '--no-save'] : ['ci'];
  // The last two undo what an outer `npm install --global` or `npm pack --dry-run` hands down.
  const flags = '--include=dev --ignore-scripts --no-audit --no-fund --loglevel=error --global=false --dry-run=false';
  runOrStop('npm', [...install, ...flags.split(' ')]);
}

const addon = {
  name: 'addon',
  inputs: ['crates', 'Cargo.toml', 'Cargo.lock'],
  outputs: [ADDON],
  make() {
    requireRust();
    requireCompiler('cc', 'link the addon');
    installDependencies();
    say('building the addon');
    const flags = '--release --manifest-path crates/addon/Cargo.toml --output-dir dist --no-js --dts addon.d.ts';
    runOrStop('node_modules/.bin/napi', ['build', ...flags.split(' ')]);
    rmSync(join(root, 'dist/addon.d.ts'), { force: true });
  },
};

const declarations = {
  name: 'declarations',
  inputs: [ADDON, 'scripts/declarations.mjs'],
  outputs: [DECLARATIONS],
  async make() {
    const { writeDeclarations } = await import('./declarations.mjs');
    await writeDeclarations(ADDON, DECLARATIONS).catch((error) => stop(error.message));
  },
};

const bundles = {
  name: 'bundles',
  inputs: ['src', 'schemas', 'scripts', 'bin', 'package.json', 'package-lock.json'],
  outputs: ['dist/cli/main.js', 'dist/index.js'],
  async make() {
    const { bundle } = await import('./bundle.mjs');
    await bundle().catch((error) => stop(error.errors ? 'the sources do not compile.' : error.message));
  },
};

const types = {
  name: 'types',
  inputs: ['src/index.ts', 'src/model', 'src/report/index.ts', 'src/report/display.ts', 'tsconfig.json'],
  outputs: ['dist/types/index.d.ts'],
  /** Only the declarations that `index.d.ts` leads to. `npm run lint` checks the types. */
  async make() {
    const { default: ts } = await import('typescript');
    const config = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile).config;
    const { options } = ts.parseJsonConfigFileContent(config, ts.sys, root);
    const emitting = { ...options, noEmit: false, noCheck: true, declaration: true, emitDeclarationOnly: true };
    const pending = new Set([join(root, 'src/index.ts')]);
    const program = ts.createProgram([...pending], emitting);
    rmSync(join(root, 'dist/types'), { recursive: true, force: true });
    for (const source of pending) {
      program.emit(program.getSourceFile(source), (path, text) => {
        const output = path.replace(join(root, 'src'), () => join(root, 'dist/types'));
        mkdirSync(dirname(output), { recursive: true });
        writeFileSync(output, text);
        for (const { fileName } of ts.preProcessFile(text).importedFiles) {
          const base = resolve(dirname(source), fileName);
          if (fileName.startsWith('.')) pending.add(existsSync(`${base}.ts`) ? `${base}.ts` : `${base}/index.ts`);
        }
      });
    }
  },
};

/** What it takes to run linkcheck. */
export async function buildProgram() {
  requirePlatform();
  await refresh(addon);
  installDependencies();
  await refresh(declarations);
  await refresh(bundles);
}

export async function buildPackage() {
  await buildProgram();
  await refresh(types);
}
