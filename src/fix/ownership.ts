// Which build files are the project's own to edit.

import { dirname, join } from 'node:path';
import { repositoryRoot } from '../support/find-up';
import { isFile, isWithin, realPath } from '../support/paths';
import { Obstacle, type SourceFile } from './placement';

/** The comments with which a file opens, and some lines more. */
const HEADER = /^(?:\s*(?:#\[\[[^]*?\]\]|#.*))*(?:.*\r?\n){0,5}/;
const GENERATED = '(?:auto-?|automatically |machine[- ])?generated';
/** It speaks of the file itself, not of what the file generates. */
const BANNER = new RegExp(
  [
    '@generated',
    'do not (?:edit|modify)',
    `\\bthis \\S+ (?:is|was|has been) ${GENERATED}`,
    `^\\W*(?:code |file |warning\\W+|note\\W+)?${GENERATED}(?:\\W*$| (?:by|from|with|file|automatically)\\b)`,
  ].join('|'),
  'i',
);
/** IREE's converter keeps what follows this line, and others word it alike. */
const PRESERVED_BELOW = /^#.*PRESERVES?_ALL_CONTENT_BELOW.*/m;
const LONGEST_BANNER = 300;

export interface Home {
  /** The top of the project's sources. */
  sources: string;
  tree: string | null;
}

/** Why a place in a file must not be edited, if there is a reason. */
export function obstacleAt(file: SourceFile, offset: number, home: Home): Obstacle | null {
  return obstaclesIn(file, home)(offset);
}

/** The same, for any number of places in one file. */
export function obstaclesIn({ path, text }: SourceFile, home: Home): (offset: number) => Obstacle | null {
  const ofWhole = obstacleOfPath(path, home);
  const banner = ofWhole ? null : bannerOf(text);
  if (banner === null) return () => ofWhole;
  const end = PRESERVED_BELOW.exec(text)?.index ?? Infinity;
  const generated = new Obstacle(`${path} is generated: make the change in what it comes from. It says "${banner}"`);
  return (offset) => (offset > end ? null : generated);
}

function obstacleOfPath(path: string, { sources, tree }: Home): Obstacle | null {
  const real = realPath(path);
  if (tree !== null && isWithin(real, buildAreaOf(realPath(tree), realPath(sources))))
    return new Obstacle(`${path} is generated or fetched by the build: make the change in what it comes from.`);
  if (!isAmongSources(real, realPath(sources))) return new Obstacle(`${real} lies outside the project's sources.`);
  return isFile(`${real}.in`) ? new Obstacle(`${path} is generated: make the change in ${real}.in.`) : null;
}

/** Where the tree holds the sources too, only FetchContent's directory can be told from them. */
function buildAreaOf(tree: string, sources: string): string {
  return isWithin(sources, tree) ? join(tree, '_deps') : tree;
}

/** A project may add directories from beside its top one, as LLVM does MLIR. */
function isAmongSources(path: string, top: string): boolean {
  if (isWithin(path, top)) return true;
  const repository = repositoryRoot(top);
  return repository !== null && repository === repositoryRoot(dirname(path));
}

/** The banner's line and the rest of its comment, which usually name the source. */
function bannerOf(text: string): string | null {
  const lines = (HEADER.exec(text)?.[0] ?? '').split('\n');
  const first = lines.findIndex((line) => BANNER.test(line));
  if (first < 0) return null;
  const end = lines.findIndex((line, index) => index > first && !/^\s*#/.test(line));
  const words = lines.slice(first, end < 0 ? undefined : end).flatMap((line) => line.match(/[^\s#]+/g) ?? []);
  return words.join(' ').slice(0, LONGEST_BANNER);
}
