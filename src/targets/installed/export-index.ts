// For each configuration, `install(EXPORT)` writes `<Export>-<config>.cmake` beside `<Export>.cmake`, with lines of
//   set_target_properties(Acme::codec PROPERTIES
//     IMPORTED_LOCATION_RELEASE "${_IMPORT_PREFIX}/lib/libcodec.a"
// Every checked file is looked up here, so we search that text instead of parsing it.

import { dirname, join } from 'node:path';
import { memo, once } from '../../support/collections';
import { namesIn, readTextOrNull, realPath } from '../../support/paths';

/** Past this many, an index of the files' keys is quicker than searching each file every time. */
const FEW_LOOKUPS = 16;
const KEYS = /\/[^/".\n]+[."]/g;
const OWNER = 'set_target_properties(';
const IMPORT_PREFIX = '${_IMPORT_PREFIX}';

export interface Export {
  target: string;
  /** `<Export>.cmake`, which declares the target. */
  file: string;
}

interface LocationFile {
  exportFile: string;
  text: () => string;
}

export class ExportIndex {
  private readonly files: LocationFile[];
  private lookups = 0;

  constructor(directories: string[]) {
    this.files = directories.flatMap(locationFilesIn);
  }

  exportOf(path: string): Export | null {
    const key = keyOf(path);
    for (const file of ++this.lookups > FEW_LOOKUPS ? (this.byKey().get(key) ?? []) : this.files) {
      const target = targetIn(file, key, path);
      if (target !== null) return { target, file: file.exportFile };
    }
    return null;
  }

  private readonly byKey = once(() => {
    const files = new Map<string, LocationFile[]>();
    for (const file of this.files) {
      for (const key of new Set(file.text().match(KEYS))) memo(files, key, (): LocationFile[] => []).push(file);
    }
    return files;
  });
}

/** What all the names of one library share: `/libz.` for `/usr/lib/libz.so.1`. A name without a dot ends at its quote. */
function keyOf(path: string): string {
  const start = path.lastIndexOf('/');
  const dot = path.indexOf('.', start);
  return dot < 0 ? `${path.slice(start)}"` : path.slice(start, dot + 1);
}

function targetIn(file: LocationFile, key: string, path: string): string | null {
  const text = file.text();
  for (let at = text.indexOf(key); at >= 0; at = text.indexOf(key, at + 1)) {
    const [property = '', value = ''] = text.slice(text.lastIndexOf('\n', at), text.indexOf('\n', at)).split('"');
    if (!property.includes('IMPORTED_LOCATION') && !property.includes('IMPORTED_OBJECTS')) continue;
    const locations = value.split(';').filter((location) => keyOf(location) === key);
    if (!locations.some((location) => leadsTo(location, file.exportFile, realPath(path)))) continue;
    const name = text.lastIndexOf(OWNER, at) + OWNER.length;
    return text.slice(name, text.indexOf(' ', name));
  }
  return null;
}

function locationFilesIn(directory: string): LocationFile[] {
  const names = new Set(namesIn(directory));
  return [...names].flatMap((name) => {
    const exportName = `${name.slice(0, name.lastIndexOf('-'))}.cmake`;
    if (!name.endsWith('.cmake') || !names.has(exportName)) return [];
    const text = once(() => readTextOrNull(`${directory}/${name}`) ?? '');
    return { exportFile: `${realPath(directory)}/${exportName}`, text };
  });
}

/** The import prefix is one of the directories above the export file. */
function leadsTo(location: string, exportFile: string, path: string): boolean {
  if (!location.startsWith(IMPORT_PREFIX)) return realPath(location) === path;
  for (let prefix = exportFile; prefix !== '/';) {
    prefix = dirname(prefix);
    if (realPath(join(prefix, location.slice(IMPORT_PREFIX.length))) === path) return true;
  }
  return false;
}
