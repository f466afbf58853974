import { statSync } from 'node:fs';
import { LinkcheckError, toInputError } from '../model/errors';
import type { Options } from '../model/options';
import type { BaselineSettings, HostScope, Settings } from '../model/settings';
import { absolutePath } from '../support/absolute-path';
import { unique } from '../support/collections';
import { isFile, realPath, systemPath } from '../support/paths';
import { ceilingsOf } from '../support/symbol-versions';
import { layersOf, type Layer } from './config';
import { pathGlob } from './globs';

type KeysOf<Value> = { [Key in keyof Options]-?: Options[Key] extends Value | undefined ? Key : never }[keyof Options];
type Kind = 'file' | 'directory';

/** Merges the options with the config file. An option replaces the file's single value, and goes before its list. */
export function resolveSettings(options: Options = {}): Settings {
  const layers = layersOf(options);
  const value = <Key extends keyof Options>(key: Key): NonNullable<Options[Key]> | null =>
    layerWith(layers, key)?.options[key] ?? null;
  const list = (key: KeysOf<string[]>): string[] => layers.flatMap((layer) => layer.options[key] ?? []);
  const paths = (key: KeysOf<string[]>, place: (given: string, layer: Layer) => string): string[] =>
    unique(layers.flatMap((layer) => layer.options[key]?.map((given) => place(given, layer)) ?? []));
  const exclusions = layers.flatMap(
    (layer) => layer.options.exclude?.map((glob) => pathGlob(glob, layer.directory)) ?? [],
  );

  return {
    cwd: existing('.', layers[0], 'cwd', 'directory'),
    configFile: layers[1]?.file ?? null,
    libraryPath: layerWith(layers, 'libraryPath') ? layers.flatMap(libraryPathOf) : null,
    sysroot: existingOption(layers, 'sysroot', 'directory'),
    env: existingOption(layers, 'env', 'directory'),
    hostOf: hostScopes(layers, paths('preload', preloadOf)),
    standalone: value('standalone') ?? false,
    library: list('library'),
    libraryDir: paths('libraryDir', (given, layer) => absolutePath(layer.directory, given)),
    search: paths('search', (given, layer) => existing(given, layer, 'search')),
    buildDir: existingOption(layers, 'buildDir', 'directory'),
    offloadArch: unique(list('offloadArch').flatMap((given) => given.split(',').filter(Boolean))),
    maxVersion: ceilingsOf(list('maxVersion')),
    linker: value('linker'),
    name: value('name'),
    component: unique(list('component')),
    why: value('why'),
    isExcluded: exclusions.length === 0 ? () => false : (path) => exclusions.some((matches) => matches(path)),
    failOn: value('failOn') ?? 'error',
    rules: { ...layers[1]?.options.rules, ...options.rules },
    allow: layers.flatMap(({ options: { allow = [] }, directory, file }) =>
      allow.map((allowance) => ({ allowance, directory, file })),
    ),
    baseline: baselineOf(layers),
    fix: options.fix ?? false,
    jobs: value('jobs'),
    signal: options.signal,
    onProgress: options.onProgress,
  };
}

function layerWith(layers: Layer[], key: keyof Options): Layer | undefined {
  return layers.find((layer) => layer.options[key] !== undefined);
}

function existingOption(layers: Layer[], key: KeysOf<string>, kind: Kind): string | null {
  const layer = layerWith(layers, key);
  return layer ? existing(layer.options[key] ?? '', layer, key, kind) : null;
}

/** A mistyped path must never pass for one that has nothing in it. */
function existing(given: string, layer: Layer, key: keyof Options, kind?: Kind): string {
  const path = absolutePath(layer.directory, given);
  let problem: string | null = null;
  try {
    const stats = statSync(systemPath(path));
    if (kind && !(kind === 'file' ? stats.isFile() : stats.isDirectory())) problem = `not a ${kind}`;
  } catch (thrown) {
    const { code, message } = toInputError(thrown);
    problem = code === 'not-found' ? `no such ${kind ?? 'directory'}` : message;
  }
  if (problem === null) return path;
  const option = layer.file ? `"${key}" in ${layer.file}` : `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
  throw new LinkcheckError('usage', `${problem} (given as ${option})`, path);
}

/** Each value is a list of its own, as in `ld.so --library-path`, where an empty element is the working directory. */
function libraryPathOf({ options, directory }: Layer): string[] {
  const elements = options.libraryPath?.flatMap((given) => (given === '' ? [] : given.split(/[:;]/))) ?? [];
  return elements.map((element) =>
    /\$\{?(ORIGIN|LIB|PLATFORM)\b/.test(element) ? element : absolutePath(directory, element),
  );
}

function preloadOf(given: string, layer: Layer): string {
  const isBareName = !given.includes('/') && !isFile(absolutePath(layer.directory, given));
  return isBareName ? given : existing(given, layer, 'preload', 'file');
}

/** The files of a `hosts` entry need to exist only once a plugin matches it: a build may not have reached them yet. */
function hostScopes(layers: Layer[], preload: string[]): Settings['hostOf'] {
  const common: HostScope = { host: existingOption(layers, 'host', 'file'), preload };
  const rules = layers.flatMap(
    (layer) =>
      layer.options.hosts?.map((rule) => ({ rule, layer, matches: pathGlob(rule.artifacts, layer.directory) })) ?? [],
  );
  return (artifact) => {
    const match = rules.find(({ matches }) => matches(artifact));
    if (!match) return common;
    const { rule, layer } = match;
    const isOverridden = layer.file !== null && layers[0]?.options.host !== undefined;
    const host = rule.host === undefined || isOverridden ? common.host : existing(rule.host, layer, 'hosts', 'file');
    return {
      host: host !== null && realPath(host) === realPath(artifact) ? null : host,
      preload: unique([...preload, ...(rule.preload ?? []).map((given) => preloadOf(given, layer))]),
    };
  };
}

function baselineOf(layers: Layer[]): BaselineSettings | null {
  const prunes = layerWith(layers, 'pruneBaseline')?.options.pruneBaseline;
  const writer = layerWith(layers, 'writeBaseline');
  if (writer) {
    if (writer.options.pruneBaseline)
      throw new LinkcheckError(
        'usage',
        '--write-baseline accepts new findings and --prune-baseline does not: give one',
      );
    const file = absolutePath(writer.directory, writer.options.writeBaseline ?? '');
    // The baseline that is about to be written for the first time may already be named.
    const reader = layerWith(layers, 'baseline');
    if (reader && absolutePath(reader.directory, reader.options.baseline ?? '') !== file)
      existingOption(layers, 'baseline', 'file');
    return { file, mode: 'write' };
  }
  const file = existingOption(layers, 'baseline', 'file');
  if (file === null && prunes) throw new LinkcheckError('usage', '--prune-baseline needs --baseline FILE');
  return file === null ? null : { file, mode: prunes ? 'prune' : 'read' };
}
