import { basename } from 'node:path';
import { PackageReading, exportFilesOf } from './cmake-package';
import type { ConfigFile } from './layout';

const PLACEHOLDER = 'LinkcheckComponent';

/**
 * The export file of each component, for a Config file that includes one file per requested component.
 * Asking for a made-up component shows how it spells their names.
 */
export function componentFiles(config: ConfigFile): Map<string, string> {
  const { missingIncludes, testedFiles } = new PackageReading(config, [PLACEHOLDER]).read();
  const paths = [...missingIncludes.flatMap(({ args }) => args), ...testedFiles];
  const [before = '', after] = basename(paths.find((path) => basename(path).includes(PLACEHOLDER)) ?? '').split(
    PLACEHOLDER,
  );
  const components = new Map<string, string>();
  for (const file of after === undefined ? [] : exportFilesOf(config)) {
    const name = basename(file);
    const component = name.slice(before.length, name.length - (after?.length ?? 0));
    if (component !== '' && name === before + component + after) components.set(component, file);
  }
  return components;
}
