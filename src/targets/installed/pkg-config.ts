// A `.pc` file has `name=value` variables and `Field: value` fields, both of which expand `${name}`.
// A backslash continues a line, and `#` starts a comment.

import { basename, dirname, join } from 'node:path';
import { LinkcheckError } from '../../model/errors';
import { namesIn, readTextOrNull, realPath } from '../../support/paths';
import { readBuildFile } from '../build-file';
import { libraryStem, shellWords } from '../link-line';
import { pkgConfigDirectories, prefixOf } from './layout';

const MAX_VALUE_LENGTH = 2 ** 20;

export interface PcField {
  value: string;
  /** Before its variables are expanded. */
  written: string;
  line: number;
}

export interface PcFile {
  name: string;
  path: string;
  variables: Map<string, string>;
  /** By name in lower case, such as `libs.private`. */
  fields: Map<string, PcField>;
}

export function readPcFile(path: string): PcFile {
  const variables = new Map([['pcfiledir', dirname(path)]]);
  const fields = new Map<string, PcField>();
  let line = 1;
  for (const entry of readBuildFile(path).split(/(?<!\\\r?)\n/)) {
    const text = entry.replace(/\\\r?\n/g, '').replace(/(?<!\\)#.*/, '');
    const [, name, separator, written = ''] = /^\s*([\w.]+)\s*([:=])(.*)/.exec(text) ?? [];
    const value = expand(path, written.trim(), variables);
    if (name !== undefined && separator === '=') {
      variables.set(name, value);
    } else if (name !== undefined) {
      const earlier = fields.get(name.toLowerCase());
      fields.set(name.toLowerCase(), {
        value: earlier ? `${earlier.value} ${value}` : value,
        written: written.trim(),
        line,
      });
    }
    line += entry.split('\n').length;
  }
  return { name: basename(path, '.pc'), path, variables, fields };
}

function expand(path: string, text: string, variables: Map<string, string>): string {
  let length = 0;
  return text.replace(/\$\{([\w.]*)\}/g, (_, name: string) => {
    const value = variables.get(name) ?? '';
    length += value.length;
    if (length <= MAX_VALUE_LENGTH) return value;
    throw new LinkcheckError('limit-exceeded', 'a variable expands to more than 1 MiB', path);
  });
}

export function pcFilesIn(prefix: string): string[] {
  return pkgConfigDirectories(prefix).flatMap((directory) =>
    namesIn(directory).flatMap((name) => (name.endsWith('.pc') ? join(directory, name) : [])),
  );
}

/** The module for each library stem of a prefix: the one that names it first in its `Libs`, among the fewest. */
export function modulesByLibrary(prefix: string): Map<string, string> {
  const modules = pcFilesIn(prefix).map((path) => {
    const [, libs = ''] = /^Libs:(.*)/m.exec(readTextOrNull(path) ?? '') ?? [];
    const stems = shellWords(libs).flatMap((word) => /^-l(.+)/.exec(word)?.[1] ?? []);
    return { name: basename(path, '.pc'), stems };
  });
  modules.sort((a, b) => b.stems.length - a.stems.length);
  return new Map(modules.flatMap(({ name, stems: [stem] }) => (stem === undefined ? [] : [[stem, name]])));
}

export function pkgConfigModuleOf(library: string): string | null {
  return modulesByLibrary(prefixOf(realPath(dirname(library)))).get(libraryStem(library)) ?? null;
}
