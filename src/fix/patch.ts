// Steps become changed files, and those a patch in the form that `git apply` takes.

import { dirname, relative } from 'node:path';
import { structuredPatch } from 'diff';
import type { Change } from '../model/report';
import { compareText, groupBy, uniqueBy } from '../support/collections';
import { repositoryRoot } from '../support/find-up';
import { isWithin, realPath, systemPath } from '../support/paths';
import { lineCounter } from '../targets/build-file';
import { lineStartAt } from './layout';
import { applySplices, type SourceFile, type Splice, type Step } from './placement';

export interface ChangedFile {
  /** With no symlink in it. */
  path: string;
  before: string;
  after: string;
}

/** Two fixes may ask for the same splice, as for two targets of one call, or two builds of one project. */
export function changedFiles(steps: Step[]): ChangedFile[] {
  const files = [...groupBy(steps, ({ file }) => realPath(file.path))].map(([path, same]) => {
    const before = same[0]?.file.text ?? '';
    const splices = uniqueBy(
      same.flatMap((step) => step.splices),
      ({ start, end, insert }) => `${start} ${end} ${insert}`,
    );
    return { path, before, after: applySplices(before, splices) };
  });
  return files.sort((a, b) => compareText(a.path, b.path));
}

export function toChange({ path, text }: SourceFile, { start, end, insert }: Splice): Change {
  const line = lineCounter(text)(start);
  const column = [...text.slice(lineStartAt(text, start), start)].length + 1;
  return { file: path, line, column, remove: text.slice(start, end), insert };
}

/** The repository that holds all the files, by choice the one that we run in. With none, a directory that does. */
export function patchRoot(files: ChangedFile[], cwd: string): string {
  const holdsAll = (directory: string | null): directory is string =>
    directory !== null && files.every(({ path }) => isWithin(path, directory));
  const here = realPath(cwd);
  let common = files[0] ? dirname(files[0].path) : here;
  while (!files.every(({ path }) => isWithin(path, common))) common = dirname(common);
  return [repositoryRoot(here), repositoryRoot(common), here].find(holdsAll) ?? common;
}

export function patchText(files: ChangedFile[], root: string): string {
  const lines = files.flatMap(({ path, before, after }) => {
    const [old, current] = ['a', 'b'].map((side) => quotePath(`${side}/${relative(root, path)}`));
    const { hunks } = structuredPatch('', '', before, after, '', '', { context: 3 });
    return [
      `diff --git ${old} ${current}`,
      `--- ${old}`,
      `+++ ${current}`,
      ...hunks.flatMap((hunk) => [
        `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
        ...hunk.lines,
      ]),
    ];
  });
  return lines.map((line) => `${line}\n`).join('');
}

/** As git does: in quotes, with an octal escape for each byte that is not plain ASCII. */
function quotePath(path: string): string {
  if (/^[!#-[\]-~]+$/.test(path)) return path;
  const bytes = Buffer.from(systemPath(path)).toString('latin1');
  return `"${bytes.replace(/[^ !#-[\]-~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}"`;
}
