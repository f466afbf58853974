import type { BuildTarget } from '../build-system';
import type { DependencyPath } from '../dependency-path';

export interface CMakeTarget extends BuildTarget {
  /** The build directory of the `CMakeLists.txt` that defines it. */
  directory: string;
  /** The library or program that it writes. */
  output: string | null;
}

/** What one of CMake's generators wrote. */
export interface Project {
  /** The target that builds this library, program or object. */
  targetOf(path: string): CMakeTarget | null;
  targets(): CMakeTarget[];
  dependencyPath(start: CMakeTarget, goal: CMakeTarget): DependencyPath<CMakeTarget> | null;
  inputsOf(object: string): string[] | null;
  /** The files that CMake read when it configured the tree. */
  listfiles(): string[];
}

/** Splits `<directory>/CMakeFiles/<target>.dir/...`, where a target's objects go. Output names prove nothing. */
export function ownerOfPath(path: string): { directory: string; name: string } | null {
  const [, directory, name] = /^(.*?)\/CMakeFiles\/([^/]+)\.dir(?:\/|$)/.exec(path) ?? [];
  return directory === undefined || name === undefined ? null : { directory, name };
}
