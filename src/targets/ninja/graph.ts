import { memo, once } from '../../support/collections';
import { readBytesOrNull, readTextOrNull } from '../../support/paths';
import type { TreePaths } from '../build-file';
import type { Attempt } from '../build-system';
import { parseDepfile } from '../depfile';
import { OBJECT_NAME } from '../link-line';
import { DepsLog } from './deps-log';
import type { Manifest, Statement } from './manifest';

/** The file-level graph of a Ninja tree, whichever generator wrote it. */
export class NinjaGraph {
  private readonly absolutePaths = new Map<string, string>();

  constructor(
    readonly manifest: Manifest,
    private readonly paths: TreePaths,
    private readonly depsLog: () => DepsLog,
  ) {}

  private readonly byOutput = once(() => {
    const statements = new Map<string, Statement>();
    for (const statement of this.manifest.statements) {
      for (const output of statement.outputs) statements.set(this.absolute(output), statement);
    }
    return statements;
  });

  absolute(path: string): string {
    return memo(this.absolutePaths, path, () => this.paths.resolve(path));
  }

  statementFor(path: string): Statement | null {
    return this.byOutput().get(path) ?? null;
  }

  objectsOf(statement: Statement): string[] {
    const objects = statement.dependencies().inputs.filter((input) => OBJECT_NAME.test(input));
    return objects.map((object) => this.absolute(object));
  }

  inputsOf(object: string): string[] | null {
    const statement = this.statementFor(object);
    if (!statement || statement.rule === 'phony') return null;
    // A rule with `restat` may rightly leave its output older than its inputs.
    if (statement.binding('restat')) return [];
    const discovered = statement.outputs.flatMap((output) => {
      const logged = this.depsLog().inputsOf(output);
      return logged.length > 0 ? logged : (parseDepfile(readTextOrNull(`${object}.d`) ?? '').get(output) ?? []);
    });
    return [...statement.dependencies().inputs, ...discovered].map((input) => this.absolute(input));
  }

  /** The nearest owners, other than its own, of the statements that must run before `start`. */
  ownersBefore<T>(start: Statement, ownerOf: (statement: Statement) => T | null): T[] {
    const self = ownerOf(start);
    const owners = new Set<T>();
    const reached = new Set([start]);
    for (const statement of reached) {
      const { inputs, orderOnly } = statement.dependencies();
      for (const input of [...inputs, ...orderOnly]) {
        const producer = this.statementFor(this.absolute(input));
        const owner = producer && ownerOf(producer);
        if (owner !== null && owner !== self) owners.add(owner);
        else if (producer) reached.add(producer);
      }
    }
    return [...owners];
  }
}

/** Reads the log on first need. A tree that was never built has none. */
export function lazyDepsLog(file: string, attempt: Attempt): () => DepsLog {
  return once(() => {
    const log = new DepsLog();
    const bytes = readBytesOrNull(file);
    if (bytes?.length) attempt(() => log.load(file, bytes));
    return log;
  });
}
