/** The files whose definitions a static or object library may count on. Many targets share the same ones. */
import type { CxxRuntime, Libc } from '../native/generated';
import { isRefusal, type FileId } from '../native/types';
import type { Run } from '../run';
import { concatenated, memo } from '../support/collections';
import type { DeclaredLibraries } from './declared';
import { LinkInputs, everythingAs } from './link-inputs';
import { lendRuntime, systemDirectories, systemLibc } from './runtime';

export interface Lender {
  id: FileId;
  path: string;
}

export class Lenders {
  readonly libc: Libc;
  private readonly byPath = new Map<string, Lender[]>();
  private readonly searched = new Map<string, { lenders: Lender[]; unfound: string[] }>();

  constructor(private readonly run: Run) {
    this.libc = systemLibc(run);
  }

  /** `unfound` are the `-l` flags that lead to no file. */
  of(
    { files, optionalLibraries, libraryDirs }: DeclaredLibraries,
    cxx: CxxRuntime | null,
  ): { lenders: Lender[]; unfound: string[] } {
    const { lenders, unfound } = memo(this.searched, [cxx, optionalLibraries, libraryDirs].join('\0'), () => {
      const inputs = this.inputs(libraryDirs);
      for (const name of optionalLibraries) inputs.addLibrary(name, everythingAs('lend'));
      lendRuntime(this.run, inputs, this.libc, cxx);
      return { lenders: lendersIn(inputs), unfound: inputs.missing.map(({ name }) => `-l${name}`) };
    });
    return { lenders: concatenated([...files.map(({ path }) => this.at(path)), lenders]), unfound };
  }

  /** What is no binary may be a linker script that stands for several. */
  at(path: string): Lender[] {
    return memo(this.byPath, path, () => {
      const id = this.run.files.handle(path);
      if (!isRefusal(id)) return [{ id, path }];
      const inputs = this.inputs([]);
      inputs.addPath(path, everythingAs('lend'));
      return lendersIn(inputs);
    });
  }

  private inputs(directories: string[]): LinkInputs {
    return new LinkInputs(this.run, [
      ...directories.map((path) => ({ path, rule: '-L' })),
      ...systemDirectories(this.run),
    ]);
  }
}

function lendersIn({ list }: LinkInputs): Lender[] {
  return list.map(({ path, file }) => ({ id: file.id, path }));
}
