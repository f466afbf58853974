import { memo, unique } from '../../support/collections';
import { statOrNull } from '../../support/paths';
import { isFalse } from '../../targets/cmake/language/conditions';
import { isKnown } from '../../targets/cmake/language/scope';
import { PackageReading, type Event, type ImportedTarget } from '../../targets/installed/cmake-package';
import type { ConfigFile } from '../../targets/installed/layout';
import type { Evaluation } from './evaluation';

/** Evaluates a package without CMake. `locate` finds the Config file of a dependency; find modules are not read. */
export function evaluateByReading(
  config: ConfigFile,
  components: string[],
  locate: (name: string) => ConfigFile | null,
): Evaluation {
  const reading = new PackageReading(config, components).read();
  const { targets, hasAllTargets } = withDependencies(reading, locate);
  const sure = (events: Event[]): Event[] => events.filter(({ certain }) => certain);
  const missingFiles = [...sure(reading.missingIncludes).map(({ args }) => args.join('')), ...requiredFiles(reading)];
  // The files of imported targets are checked apart from this.
  const [fatal] = sure(reading.fatalErrors).filter(({ args }) => !args.join('').includes('references the file'));
  const variables = reading.variables();
  const verdict = variables.get(`${config.name}_FOUND`) ?? 'TRUE';
  const isRefused = missingFiles.length > 0 || fatal !== undefined || (isKnown(verdict) && isFalse(verdict));
  const reason = fatal?.args.slice(1).join('') ?? variables.get(`${config.name}_NOT_FOUND_MESSAGE`) ?? '';
  return {
    configFile: config.path,
    found: isRefused ? false : isKnown(verdict) ? true : null,
    reason: isRefused && reason !== '' && isKnown(reason) ? reason : null,
    missingFiles: unique(missingFiles),
    targets,
    hasAllTargets,
    variables: new Map([...variables].filter(([, value]) => isKnown(value))),
  };
}

function requiredFiles({ fatalErrors }: PackageReading): string[] {
  const messages = fatalErrors.filter(({ certain }) => certain).map(({ args }) => args.join(' '));
  const files = messages.flatMap((text) => /File or directory (\/.+?) referenced by variable/.exec(text)?.[1] ?? []);
  return files.filter((file) => !statOrNull(file));
}

function withDependencies(
  first: PackageReading,
  locate: (name: string) => ConfigFile | null,
): Pick<Evaluation, 'targets' | 'hasAllTargets'> {
  const targets = new Map<string, ImportedTarget>();
  const readings = new Map<string, PackageReading | null>([['', first]]);
  for (const reading of readings.values()) {
    for (const [name, target] of reading?.targets ?? []) memo(targets, name, () => target);
    for (const { args } of reading?.dependencies ?? []) {
      const [name = ''] = args;
      const components = args.includes('COMPONENTS') ? args.slice(args.indexOf('COMPONENTS') + 1) : [];
      memo(readings, name, () => {
        const config = locate(name);
        return config && new PackageReading(config, components).read();
      });
    }
  }
  // The C library holds the thread functions.
  if (readings.has('Threads')) {
    const properties = new Map([['INTERFACE_LINK_LIBRARIES', '-pthread']]);
    targets.set('Threads::Threads', { name: 'Threads::Threads', type: 'INTERFACE', properties, declaration: null });
  }
  return { targets, hasAllTargets: readings.size === 1 };
}
