// For each configuration, `install(EXPORT)` writes `<Export>-<config>.cmake` beside `<Export>.cmake`, with lines of
//   set_target_properties(Acme::codec PROPERTIES
//     IMPORTED_LOCATION_RELEASE "${_IMPORT_PREFIX}/lib/libcodec.a"
// Every checked file is looked up here, so we search that text instead of parsing it.

import { basename } from 'node:path';
import { memo, once } from '../../support/collections';
import { namesIn, readTextOrNull, realPath, statOrNull } from '../../support/paths';

/** Past this many, an index of the files' keys is quicker than searching each file every time. */
const FEW_LOOKUPS = 3;
const KEYS = /\/[^/".;\n]+[."]/g;
const OWNER = 'set_target_properties(';
const IMPORT_PREFIX = '${_IMPORT_PREFIX}';

export interface Export {
  target: string;
  /** `<Export>.cmake`, which declares the target. */
  file: string;
}

interface LocationFile {
  directory: string;
  exportName: string;
  text: string;
}

export class ExportIndex {
  private readonly files = new Map<string, LocationFile[]>();
  private lookups = 0;

  constructor(private readonly directories: string[]) {}

  exportOf(path: string): Export | null {
    const key = keyOf(path);
    const directories = ++this.lookups > FEW_LOOKUPS ? this.byKey().get(key) : this.likeliestFirst(key);
    if (!directories) return null;
    for (const directory of directories) {
      for (const file of this.filesIn(directory)) {
        const target = targetIn(file, key, path);
        if (target !== null) return { target, file: `${realPath(directory)}/${file.exportName}` };
      }
    }
    return null;
  }

  private filesIn(directory: string): LocationFile[] {
    return memo(this.files, directory, () => locationFilesIn(directory));
  }

  /** A library is usually named after its package, which spares reading the others. */
  private likeliestFirst(key: string): Set<string> {
    const isNamed = (directory: string): boolean => key.toLowerCase().includes(basename(directory).toLowerCase());
    return new Set([...this.directories.filter(isNamed), ...this.directories]);
  }

  private readonly byKey = once(() => {
    const directories = new Map<string, string[]>();
    for (const directory of this.directories) {
      for (const key of new Set(this.filesIn(directory).flatMap(({ text }) => text.match(KEYS) ?? []))) {
        memo(directories, key, (): string[] => []).push(directory);
      }
    }
    return directories;
  });
}

/** What all the names of one library share: `/libz.` for `/usr/lib/libz.so.1`. A name without a dot ends at its quote. */
function keyOf(path: string): string {
  const start = path.lastIndexOf('/');
  const dot = path.indexOf('.', start);
  return dot < 0 ? `${path.slice(start)}"` : path.slice(start, dot + 1);
}

/** The files that the line around `at` gives its target, and where that line ends. */
function locationsAt(text: string, at: number): { locations: string[]; end: number } {
  const end = text.indexOf('\n', at) + 1 || text.length;
  const parts = text.slice(text.lastIndexOf('\n', at) + 1, end).split('"');
  const isLocation = parts[0]?.includes('IMPORTED_LOCATION') || parts[0]?.includes('IMPORTED_OBJECTS');
  return { locations: (isLocation && parts[1]?.split(';')) || [], end };
}

function targetIn({ text, directory }: LocationFile, key: string, path: string): string | null {
  for (let at = text.indexOf(key); at >= 0;) {
    const { locations, end } = locationsAt(text, at);
    if (locations.some((location) => keyOf(location) === key && leadsTo(location, directory, path))) {
      const name = text.lastIndexOf(OWNER, at) + OWNER.length;
      return text.slice(name, text.indexOf(' ', name));
    }
    at = text.indexOf(key, end);
  }
  return null;
}

function locationFilesIn(directory: string): LocationFile[] {
  const names = namesIn(directory);
  const present = new Set(names);
  return names.flatMap((name) => {
    const exportName = `${name.slice(0, name.lastIndexOf('-'))}.cmake`;
    if (!name.endsWith('.cmake') || !present.has(exportName)) return [];
    return { directory, exportName, text: readTextOrNull(`${directory}/${name}`) ?? '' };
  });
}

/** The import prefix is one of the directories above the export file. */
function leadsTo(location: string, directory: string, path: string): boolean {
  const wanted = statOrNull(path);
  const isWanted = (candidate: string): boolean => {
    const stats = statOrNull(candidate);
    return stats !== null && stats.ino === wanted?.ino && stats.dev === wanted.dev;
  };
  if (!location.startsWith(IMPORT_PREFIX)) return isWanted(location);
  for (let prefix = realPath(directory); prefix !== ''; prefix = prefix.slice(0, prefix.lastIndexOf('/'))) {
    if (isWanted(prefix + location.slice(IMPORT_PREFIX.length))) return true;
  }
  return isWanted(location.slice(IMPORT_PREFIX.length));
}
