export interface Label {
  /** Empty for the main repository. */
  repository: string;
  package: string;
  name: string;
}

export function formatLabel({ repository, package: directory, name }: Label): string {
  // Under Bzlmod the output tree holds canonical repository names, which a label writes after `@@`.
  const prefix = repository === '' ? '' : /[~+]/.test(repository) ? '@@' : '@';
  return `${prefix}${repository}//${directory}:${name}`;
}

/** Reads a label as a BUILD file in `from`'s package writes it. */
export function parseLabel(text: string, from: Label): Label {
  const [, repository, directory, name] = /^(?:@+([^/]*))?\/\/([^:]*)(?::(.*))?$/.exec(text) ?? [];
  if (directory === undefined) return { ...from, name: text.replace(/^:/, '') };
  return {
    repository: repository ?? from.repository,
    package: directory,
    name: name ?? directory.slice(directory.lastIndexOf('/') + 1),
  };
}

/** `path` is a package's directory below `bazel-out/<config>/bin`. */
export function labelAt(path: string, name: string): Label {
  const [, repository = '', directory = path] = /^external\/([^/]+)\/?(.*)$/.exec(path) ?? [];
  return { repository, package: directory, name };
}
