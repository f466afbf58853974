// `pkg-config --static --libs` is the reference: a module's `Libs` and `Libs.private`, and then those of the modules
// in its `Requires` and `Requires.private`.

import { basename, delimiter, dirname, join, resolve } from 'node:path';
import type { Finding } from '../model/report';
import { newFinding } from '../model/results';
import { append, memo, unique } from '../support/collections';
import { isDirectory, isFile } from '../support/paths';
import { pkgConfigDirectories } from '../targets/installed/layout';
import { readPcFile, type PcFile } from '../targets/installed/pkg-config';
import { libraryStem, shellWords } from '../targets/link-line';
import type { Addition } from '../targets/types';
import { shadowFindings } from './discover';
import { addLinkFlags } from './link-flags';
import { emptyInterface, type DeclaredLibrary, type Inspection, type LinkInterface, type Package } from './types';
import { satisfies } from './versions';

const REQUIREMENT = /([^\s,<>=!]+)(?:\s*([<>!]?=|[<>])\s*([^\s,]+))?/g;

export class PkgConfigPackages {
  private readonly modules = new Map<string, PcFile | null>();
  private readonly searchPath: string[];

  constructor(prefixes: string[]) {
    const fromEnvironment = (process.env['PKG_CONFIG_PATH'] ?? '').split(delimiter).filter(Boolean);
    const system = ['/usr/local', '/usr'].flatMap(pkgConfigDirectories);
    this.searchPath = [...prefixes.flatMap(pkgConfigDirectories), ...fromEnvironment, ...system];
  }

  inspect(found: Package): Inspection {
    const module = readPcFile(found.copies[0]);
    const findings = [...shadowFindings(found, module.path), ...missingFields(module)];
    const linkInterface = this.interfaceOf(module, findings);
    const own = flagsOf(module, 'libs');
    const paths = [
      ...own.libraries.flatMap((name) => ownFiles(module, name, own.directories)),
      ...own.files.filter(isFile),
    ];
    append(findings, missingPaths(module, paths));
    const libraries = unique(paths).map((path): DeclaredLibrary => {
      const remedy: DeclaredLibrary['remedy'] = (additions) => remedyFor(module, path, additions);
      return { path, target: module.name, linkInterface, remedy };
    });
    return { findings, libraries };
  }

  private moduleNamed(name: string): PcFile | null {
    return memo(this.modules, name, () => {
      const path = this.searchPath.map((directory) => join(directory, `${name}.pc`)).find(isFile);
      return path === undefined ? null : readPcFile(path);
    });
  }

  private interfaceOf(root: PcFile, findings: Finding[]): LinkInterface {
    const result = emptyInterface();
    const reached = new Set([root]);
    for (const module of reached) {
      addLinkFlags(result, [...wordsOf(module, 'libs'), ...wordsOf(module, 'libs.private')]);
      const requires = ['requires', 'requires.private'].map((field) => module.fields.get(field)?.value ?? '').join(' ');
      for (const [requirement, name = '', operator, version = ''] of requires.matchAll(REQUIREMENT)) {
        const required = this.moduleNamed(name);
        const actual = required?.fields.get('version')?.value ?? '';
        if (required) reached.add(required);
        else result.undecided.push(name);
        if (!required) findings.push(missingModule(root, module, name));
        else if (operator && !satisfies(actual, operator, version)) {
          const message = `${module.name} requires ${requirement}, but ${required.path} is version ${actual}`;
          findings.push(newFinding('package-unusable', root.path, message, { subject: name }));
        }
      }
    }
    append(
      result.undecided,
      result.files.filter((file) => !isFile(file)),
    );
    return { ...result, files: result.files.filter(isFile) };
  }
}

function wordsOf(module: PcFile, field: string): string[] {
  return shellWords(module.fields.get(field)?.value ?? '');
}

function flagsOf(module: PcFile, ...fields: string[]): LinkInterface {
  const flags = emptyInterface();
  addLinkFlags(
    flags,
    fields.flatMap((field) => wordsOf(module, field)),
  );
  return flags;
}

/** Both forms of a library that `Libs` names, if it is installed with the module and is not the C runtime's. */
function ownFiles(module: PcFile, name: string, directories: string[]): string[] {
  if (/^(?:c|m|dl|rt|pthread|util|resolv|stdc\+\+|atomic|gomp)$/.test(name)) return [];
  const names = name.startsWith(':') ? [name.slice(1)] : [`lib${name}.so`, `lib${name}.a`];
  const candidates = (directories.length > 0 ? directories : [resolve(module.path, '../..')]).map((directory) =>
    names.map((file) => resolve(directory, file)).filter(isFile),
  );
  return candidates.find((files) => files.length > 0) ?? [];
}

function missingFields({ path, fields }: PcFile): Finding[] {
  const missing = ['Name', 'Description', 'Version'].filter((field) => !fields.has(field.toLowerCase()));
  const message = (field: string): string => `it has no ${field} field, so pkg-config ignores it`;
  return missing.map((field) => newFinding('package-unusable', path, message(field), { subject: field }));
}

function missingModule(root: PcFile, module: PcFile, name: string): Finding {
  return newFinding('package-missing-file', root.path, `${module.name} requires ${name}, and there is no ${name}.pc`, {
    subject: `${name}.pc`,
    advice: 'pkg-config fails without it. Install that module, or put its prefix on the search path.',
  });
}

/** A linker passes over a `-L` directory that is not there, which matters only if our libraries were in it. */
function missingPaths(module: PcFile, ownLibraries: string[]): Finding[] {
  const { files } = flagsOf(module, 'libs', 'libs.private');
  const directories = ownLibraries.length > 0 ? [] : flagsOf(module, 'libs').directories;
  const missing = [...files.filter((file) => !isFile(file)), ...directories.filter((it) => !isDirectory(it))];
  return unique(missing.map((path) => resolve(path))).map((path) =>
    newFinding('package-missing-file', module.path, `${module.name} links from ${path}, which does not exist`, {
      subject: path,
      advice: 'If the package was moved, correct its prefix, or write that relative to ${pcfiledir}.',
    }),
  );
}

/** The edit is the whole field as it should read. */
function remedyFor(module: PcFile, library: string, additions: Addition[]): ReturnType<DeclaredLibrary['remedy']> {
  const field = library.endsWith('.a') ? 'Libs.private' : 'Libs';
  const { line = null, written = '' } = module.fields.get(field.toLowerCase()) ?? {};
  const flags = additions.map(({ path, flag }) => {
    const isBeside = dirname(path) === dirname(library) && /^lib.*\.(?:a|so)$/.test(basename(path));
    return isBeside ? `-l${libraryStem(path)}` : flag.replace(/[\s'"\\]/g, '\\$&');
  });
  const text = [`${field}:`, written, ...flags].filter(Boolean).join(' ');
  return { edit: { file: module.path, line, text }, note: line === null ? null : 'It replaces that line.' };
}
