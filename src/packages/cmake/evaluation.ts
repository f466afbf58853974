import type { ImportedTarget } from '../../targets/installed/cmake-package';

/** What `find_package` comes to, for one list of components. */
export interface Evaluation {
  /** The Config file that it took. */
  configFile: string;
  /** Null where reading the files does not tell. A missing imported file alone does not make it false. */
  found: boolean | null;
  /** Why it was refused, in CMake's or the package's words. */
  reason: string | null;
  /** The files that the package includes or insists on, and that are not there. */
  missingFiles: string[];
  /** With those of its dependencies. */
  targets: Map<string, ImportedTarget>;
  /** Whether a name that is not among `targets` is surely no target. */
  hasAllTargets: boolean;
  /** The variables whose names hold the package's. */
  variables: Map<string, string>;
}

export type Evaluate = (components: string[]) => Promise<Evaluation>;
