/** Names for the files of wheels and release archives that hold from one release to the next. */

const IN_BUNDLE = /^(.*\/)?([^/]+?)(\.(?:whl|zip|jar|tar(?:\.\w+)?|t[gx]z|tzst))!(?:\/(.*))?$/s;
/** As in `-1.2.3`, `_v2.0rc1`, `-1.0.dev3+g1a2b3c4` and `-3.1-SNAPSHOT`. */
const VERSION =
  /(?:^|[-_])v?\d+(?:\.\d[a-z\d]*)+(?:[-.~](?:rc|dev|post|alpha|beta|snapshot)[.\d]*(?<!\.)|-\d+(?=-|$)|[-+]g?[\da-f]{7,}\b|\+[a-z\d]+)*/gi;
/** A single number or a date, which only the name of a release or of its top directory can be trusted to mean so. */
const RELEASE_NUMBER = /-v?\d+(?=-|$|\.data$)/g;
/** What auditwheel adds to the name of a library that it copies in. */
const CONTENT_HASH = /(?:-[\da-f]{8})+(?=\.so|\.\d)/;

export interface BundlePath {
  /** With its closing slash. */
  directory: string;
  /** `x-cp311-cp311-manylinux_2_28_x86_64.whl!` */
  bundle: string;
  member: string;
}

/** Null unless the path leads into a bundle. A wheel keeps its tags, since each build has faults of its own. */
export function versionlessBundlePath(path: string): BundlePath | null {
  const match = path.includes('!') && IN_BUNDLE.exec(path);
  if (!match) return null;
  const [, directory = '', stem = '', extension, member = ''] = match;
  const fields = stem.split('-');
  const isWheel = extension === '.whl' && fields.length >= 5;
  const name = isWheel
    ? [fields[0], ...fields.slice(-3)].join('-')
    : stem.replace(VERSION, '').replace(RELEASE_NUMBER, '');
  const parts = member.split('/').map((part, index, { length }) => {
    const plain = part.replace(CONTENT_HASH, '').replace(VERSION, '');
    return index === 0 && length > 1 ? plain.replace(RELEASE_NUMBER, '') : plain;
  });
  return { directory, bundle: `${name}${extension}!`, member: parts.filter(Boolean).join('/') };
}
