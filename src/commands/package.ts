import { adviseOnMissingLibraries, catalogOf, diagnose } from '../diagnose';
import { LinkcheckError, toInputError, type InputError } from '../model/errors';
import { emptyResults, type Results } from '../model/results';
import { CMakePackages } from '../packages/cmake';
import { CMakeRunner, TIME_LIMIT_SECONDS } from '../packages/cmake/by-running';
import { findPackages } from '../packages/discover';
import { asDeclarations, mergeUnresolved } from '../packages/fixes';
import { LibraryChecker } from '../packages/libraries';
import { PkgConfigPackages } from '../packages/pkg-config';
import type { Inspection, Package } from '../packages/types';
import { append, unique, uniqueBy } from '../support/collections';
import { realPath, statOrNull } from '../support/paths';
import { listOf } from '../support/words';
import type { Run } from './run';

/** `linkcheck package PREFIX...`: whether installed packages are usable as they declare. */
export async function checkPackages(given: string[], run: Run): Promise<Results> {
  const results = emptyResults();
  const prefixes = given.filter((prefix) => isPrefix(prefix, results.errors));
  const packages = selectPackages(prefixes, run, results.errors);
  const inspections = await inspectAll(packages, prefixes, run, results.errors);
  const checker = await checkLibraries(inspections, run);

  for (const inspection of inspections) append(results.findings, inspection.findings);
  append(
    results.findings,
    uniqueBy(checker.findings, (it) => JSON.stringify([it.artifact, it.message])),
  );
  append(
    results.errors,
    uniqueBy(checker.errors, ({ path, message }) => `${path}\0${message}`),
  );
  results.artifacts = uniqueBy(checker.artifacts, ({ path }) => realPath(path));
  // The files that declare the packages count too, so that one of headers alone is a pass.
  results.checked = results.artifacts.length + inspections.length;

  for (const prefix of prefixes) catalogOf(run).addTree(prefix);
  adviseOnMissingLibraries(run, results.findings);
  const { findings, fixes } = await diagnose(run, mergeUnresolved([...checker.unresolved.values()].flat()));
  append(results.findings, findings);
  return { ...results, fixes: asDeclarations(fixes, checker.unresolved) };
}

function isPrefix(path: string, errors: InputError[]): boolean {
  const stats = statOrNull(path);
  if (!stats) errors.push({ path, code: 'not-found', message: 'no such directory' });
  else if (!stats.isDirectory()) errors.push({ path, code: 'usage', message: 'a file, where a prefix was expected' });
  return stats?.isDirectory() ?? false;
}

function selectPackages(prefixes: string[], { settings }: Run, errors: InputError[]): Package[] {
  const { name, component, isExcluded } = settings;
  const packages = findPackages(prefixes, name).filter(({ copies: [file] }) => !isExcluded(file));
  if (packages.length === 0 && prefixes.length > 0) errors.push(nothingToCheck(prefixes, name));
  const forCMake = packages.filter(({ system }) => system === 'cmake').map((found) => found.name);
  if (component.length === 0 || packages.length === 0 || forCMake.length === 1) return packages;
  if (forCMake.length > 1)
    throw new LinkcheckError('usage', `--component needs --name, one of ${listOf(forCMake, 10)}`);
  throw new LinkcheckError('usage', 'only CMake packages have components, and there is none');
}

function nothingToCheck(prefixes: string[], name: string | null): InputError {
  const path = prefixes.length === 1 ? (prefixes[0] ?? null) : null;
  const others = name === null ? [] : unique(findPackages(prefixes, null).map((found) => found.name));
  const missing =
    name === null
      ? 'no CMake Config file or .pc file'
      : `no ${name}Config.cmake, ${name.toLowerCase()}-config.cmake or ${name}.pc`;
  const hint = others.length > 0 ? `; the packages there are ${listOf(others, 10)}` : '';
  return { path, code: 'nothing-to-check', message: `${missing} is where CMake and pkg-config look${hint}` };
}

async function inspectAll(
  packages: Package[],
  prefixes: string[],
  run: Run,
  errors: InputError[],
): Promise<Inspection[]> {
  const { signal, component } = run.settings;
  const runner = new CMakeRunner({ seconds: TIME_LIMIT_SECONDS, signal });
  const cmake = new CMakePackages(prefixes, runner, run.warn);
  const pkgConfig = new PkgConfigPackages(prefixes);
  const inspections: Inspection[] = [];
  try {
    for (const found of packages) {
      try {
        inspections.push(found.system === 'cmake' ? await cmake.inspect(found, component) : pkgConfig.inspect(found));
      } catch (thrown) {
        signal?.throwIfAborted();
        errors.push(toInputError(thrown, found.copies[0]));
      }
    }
  } finally {
    runner.close();
  }
  return inspections;
}

async function checkLibraries(inspections: Inspection[], run: Run): Promise<LibraryChecker> {
  const { isExcluded, onProgress } = run.settings;
  const checker = new LibraryChecker(run);
  for (const { file, otherLinks } of inspections) append(checker.findings, checker.missingLibraries(file, otherLinks));
  const libraries = inspections.flatMap((inspection) => inspection.libraries);
  const paths = new Set(libraries.map(({ path }) => path));
  for (const [done, library] of libraries.entries()) {
    onProgress?.({ done, total: libraries.length });
    await run.session.pause();
    if (!isExcluded(library.path)) await checker.check(library, paths);
  }
  return checker;
}
