// Adds to the link interface in an installed package's export, `.pc` and `.cps` files.

import { groupBy } from '../support/collections';
import { jsonc } from '../support/libraries';
import { allCommands, parseCMake, quoteArgument, type CMakeCommand } from '../targets/cmake/language/syntax';
import type { PackageFileRequest } from '../targets/requests';
import { addAfter } from './cmake/new-calls';
import { addToList, indentOf, lineEndAt, lineStartAt, linesAfter } from './layout';
import { Obstacle, insertAt, type SourceFile, type Splice, type Step } from './placement';

const PROPERTY = 'INTERFACE_LINK_LIBRARIES';

export function placeInPackage({ items }: PackageFileRequest, read: (file: string) => string): Step[] {
  return [...groupBy(items, ({ file, owner, list }) => [file, owner, list].join('\0')).values()].flatMap((same) => {
    if (!same[0]) return [];
    const { format, file: path, owner, list } = same[0];
    const file = { path, text: read(path) };
    const names = same.map(({ name }) => name);
    if (format === 'export-file') return addToInterface(file, owner, names);
    if (format === 'cps') return addToAttribute(file, owner, list, names);
    const splice = addToField(file.text, list, names);
    const line = file.text.slice(lineStartAt(file.text, splice.start), splice.start) + splice.insert;
    return { file, splices: [splice], description: line.replace(/^[^]*\n/, '') };
  });
}

function addToAttribute(file: SourceFile, component: string, attribute: string, names: string[]): Step {
  const { path, text } = file;
  const { findNodeAtLocation, parseTree } = jsonc();
  const root = parseTree(text);
  const object = root && findNodeAtLocation(root, ['components', component]);
  const list = object && findNodeAtLocation(object, [attribute]);
  const strings = names.map((name) => JSON.stringify(name));
  const container = list ?? object;
  if (!container || (list && list.type !== 'array'))
    throw new Obstacle(`${path} has no list to add to for ${component}.`);
  const words = list ? strings : [`"${attribute}": [${strings.join(', ')}]`];
  const items =
    container.children?.map(({ offset, length }) => ({ start: offset, end: offset + length, key: null })) ?? [];
  const splices =
    items.length === 0
      ? [insertAt(container.offset + 1, words.join(', '))]
      : addToList(
          text,
          items,
          words.map((word) => ({ text: word, key: null })),
          { comma: ',' },
        );
  const earlier = list ? items.map(({ start, end }) => text.slice(start, end)) : [];
  return { file, splices, description: `"${attribute}": [${[...earlier, ...strings].join(', ')}]` };
}

/** As `install(EXPORT)` writes it: in the one quoted list of the target's `set_target_properties`. */
function addToInterface(file: SourceFile, target: string, items: string[]): Step {
  const own = [...allCommands(parseCMake(file.path, file.text))].filter(({ args }) => args[0]?.text === target);
  const declaration = own.find(({ name }) => name === 'add_library');
  if (!declaration) throw new Obstacle(`${file.path} does not declare ${target} by name.`);
  const setters = own.filter(
    ({ name, args, parent }) =>
      name === 'set_target_properties' && args[1]?.text === 'PROPERTIES' && parent === declaration.parent,
  );
  const setter = setters.findLast(({ args }) => args.some(({ text }) => text === PROPERTY)) ?? setters[0];
  const call = `set_property(TARGET ${quoteArgument(target)} APPEND PROPERTY ${PROPERTY} ${items.map(quoteArgument).join(' ')})`;
  if (!setter) return addAfter(file, declaration, [call]);
  const splices = addToSetter(file.text, setter, items.map((item) => item.replace(/["\\$]/g, '\\$&')).join(';'));
  return splices
    ? { file, splices, description: `add ${items.join(' ')} to ${PROPERTY} of ${target}` }
    : addAfter(file, setter, [call]);
}

function addToSetter(text: string, { args }: CMakeCommand, list: string): Splice[] | null {
  const index = args.findIndex((argument) => argument.text === PROPERTY);
  const value = index < 0 ? undefined : args[index + 1];
  if (value) return value.form === 'quoted' ? [insertAt(value.end - 1, (value.text === '' ? '' : ';') + list)] : null;
  const [name, last] = args.slice(-2);
  if (!name || !last) return null;
  const indent = indentOf(text, name);
  const pair = `${PROPERTY} "${list}"`;
  return indent === null ? [insertAt(last.end, ` ${pair}`)] : linesAfter(text, last, [indent + pair]);
}

/** A field may go on over several lines, and end in a comment. A new one follows `Libs`. */
function addToField(text: string, field: string, flags: string[]): Splice {
  const lastEntry = (name: string): RegExpExecArray | undefined =>
    [
      ...text.matchAll(
        new RegExp(`^[ \\t]*${name.replace('.', '\\.')}[ \\t]*:((?:\\\\\\r?\\n|\\\\.|[^#\\r\\n])*)(.*)`, 'gim'),
      ),
    ].at(-1);
  const entry = lastEntry(field);
  if (entry)
    return insertAt(
      entry.index + entry[0].slice(0, entry[0].length - (entry[2]?.length ?? 0)).trimEnd().length,
      ` ${flags.join(' ')}`,
    );
  const libs = lastEntry('Libs');
  const end = libs ? libs.index + libs[0].length : text.trimEnd().length;
  return insertAt(end, `${lineEndAt(text, end)}${field}: ${flags.join(' ')}`);
}
