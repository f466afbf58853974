import type { Artifact, ArtifactKind, ClosureEntry } from '../model/report';
import type { Located } from '../native/types';
import type { Run } from '../run';

export function toArtifact(
  run: Run,
  { path, file }: Located,
  closure: ClosureEntry[],
  loadedBy: string | null = null,
): Artifact {
  return Object.assign(newArtifact(run, path, file.kind), { closure, loadedBy });
}

/** The file need not exist. */
export function newArtifact(run: Run, path: string, kind: ArtifactKind): Artifact {
  return { path, kind, target: run.targets.targetOf(path)?.name ?? null, closure: [], loadedBy: null, devices: [] };
}
