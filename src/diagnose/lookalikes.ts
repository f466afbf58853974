import type { NearMiss, SymbolName } from '../model/report';
import { outlines, symbolNames, type Outline } from '../native/names';
import { Query, type Hit, type Relative } from '../native/search';
import { isRefusal, type Binary, type FileId, type Located } from '../native/types';
import type { Run } from '../run';
import { concatenated, groupBy, memo, unique, uniqueBy } from '../support/collections';
import { directoryOf, statOrNull } from '../support/paths';
import { catalogOf, type CatalogFile } from './catalog';
import { counterpartOf } from './causes/known-name';
import type { Referrer } from './referrer';
import { isInCompilerSysroot, sharesLibc } from './usability';

/** A definition that resembles a missing symbol. */
export interface Lookalike extends NearMiss, Pick<Relative, 'resemblance' | 'visibility' | 'isDefault'> {
  weak?: boolean;
  outline: Outline;
  file: Binary;
  isSystem: boolean;
  /** Whether its file is in the link, or among those that were searched for the symbol. */
  inScope: boolean;
}

type LookalikeFile = Omit<CatalogFile, 'position'>;
type SearchKind = 'relatives' | 'namesakes';
type LookalikeHit = Hit<LookalikeFile, Relative> & { text: string | undefined };

/** Private symbols are read from the files in scope, and from this many bytes of the project's other files. */
const PRIVATE_BUDGET = 256 * 2 ** 20;
/** A tree that builds well may have warnings in every run. */
const PRIVATE_BUDGET_FOR_WARNINGS = 8 * 2 ** 20;
/** However small they are, each has to be opened again. */
const MAX_PRIVATE_FILES = 512;

/** Searches once for all the symbols. The answer gives a symbol's lookalikes for one referrer, those in its scope first. */
export async function findLookalikes(
  run: Run,
  sought: [Referrer, SymbolName][],
  where: 'namesakes-in-link' | 'in-link' | 'everywhere',
): Promise<(referrer: Referrer, symbol: SymbolName) => Lookalike[]> {
  if (sought.length === 0) return () => [];
  const search = async ([kind, own]: [SearchKind, [Referrer, SymbolName][]]): Promise<LookalikeHit[]> => {
    const texts = unique(own.flatMap(([, symbol]) => spellingsOf(symbol)));
    const query = new Query(run.session, kind, texts);
    const [open, closed] = where === 'everywhere' ? await placesToSearch(run, own) : placesInLinks(run, own);
    const found = await Promise.all([query.search(open, true), query.search(closed, false)]);
    return found.flat().map((hit) => ({ ...hit, text: texts[hit.definition.wanted] }));
  };
  const kindOf = ([, symbol]: [Referrer, SymbolName]): SearchKind =>
    where === 'namesakes-in-link' || isSwitch(symbol) ? 'namesakes' : 'relatives';
  const hits = (await Promise.all([...groupBy(sought, kindOf)].map(search))).flat();

  const nameOf = symbolNames(
    run.session,
    hits.map((hit) => hit.definition.name),
  );
  const outlineOf = outlines(
    run.session,
    hits.map((hit) => nameOf(hit.definition.name, null).demangled),
  );
  const byText = groupBy(hits, ({ text }) => text);
  return (referrer, wanted) => {
    const own = spellingsOf(wanted).flatMap((text) => byText.get(text) ?? []);
    const lookalikes = own.flatMap(({ file: place, definition }): Lookalike[] => {
      const { name, version, member, resemblance, visibility, isDefault, weak } = definition;
      const file = run.files.describe(place.id);
      if (isRefusal(file) || !sharesLibc(run, place, file, referrer)) return [];
      const inScope = referrer.inLink.has(file.id) || file === referrer.file;
      if (!isTelling(run, place, file, definition, inScope)) return [];
      const symbol = nameOf(name, version);
      const path = referrer.inLink.get(file.id)?.path ?? place.path;
      return [
        {
          path,
          member,
          symbol,
          outline: outlineOf(symbol.demangled),
          resemblance,
          visibility,
          isDefault,
          weak,
          file,
          isSystem: place.isSystem,
          inScope,
        },
      ];
    });
    return lookalikes.sort((a, b) => Number(b.inScope) - Number(a.inScope) || Number(a.isSystem) - Number(b.isSystem));
  };
}

/** A name with a counterpart is a switch of its library, and lies among the thousands in that one's namespace. */
function isSwitch(symbol: SymbolName): boolean {
  return spellingsOf(symbol).length > 1;
}

function spellingsOf({ demangled }: SymbolName): string[] {
  const counterpart = counterpartOf(demangled);
  return counterpart === undefined ? [demangled] : [demangled, counterpart];
}

/** A likeness in a system library's internals, or in an unrelated program, is a coincidence. */
function isTelling(
  run: Run,
  place: LookalikeFile,
  file: Binary,
  { visibility, version }: Relative,
  inScope: boolean,
): boolean {
  if (isInCompilerSysroot(run, place.path)) return false;
  if (place.isSystem) return visibility === 'exported' && version !== 'GLIBC_PRIVATE';
  return inScope || (file.kind !== 'executable' && !run.targets.isScratch(place.path));
}

/** The libraries that the project chose to link. An archive's private symbols would cost too much to read. */
function placesInLinks(run: Run, sought: [Referrer, SymbolName][]): [LookalikeFile[], LookalikeFile[]] {
  const catalog = catalogOf(run);
  const links = unique(sought.map(([{ inLink }]) => inLink));
  const all = uniqueBy(concatenated(links.map((link) => [...link.values()])), ({ file }) => file);
  const chosen = all.filter(({ path }) => !catalog.isSystem(path) || !catalog.isSystemDirectory(directoryOf(path)));
  const places = groupBy(chosen, ({ file }) => file.kind !== 'archive');
  const placeOf = ({ path, file }: Located): LookalikeFile => ({ id: file.id, path, isSystem: catalog.isSystem(path) });
  return [(places.get(true) ?? []).map(placeOf), (places.get(false) ?? []).map(placeOf)];
}

/** The files whose private symbols are read too, and the others. */
async function placesToSearch(run: Run, sought: [Referrer, SymbolName][]): Promise<[LookalikeFile[], LookalikeFile[]]> {
  const catalog = catalogOf(run);
  const inScope = new Map<FileId, LookalikeFile>();
  const add = (id: FileId, path: string): LookalikeFile =>
    memo(inScope, id, () => ({ id, path, isSystem: catalog.isSystem(path) }));
  for (const present of unique(sought.map(([referrer]) => referrer.inLink)))
    for (const [id, { path }] of present) add(id, path);
  for (const [{ file, holder }] of sought) if (file) add(file.id, holder);

  // `--as-needed` drops a library of which nothing fits, so a project's C++ name may belong to any system library.
  const isError = ([{ rule }]: [Referrer, SymbolName]): boolean => rule === undefined;
  const searchesSystem = sought
    .filter(isError)
    .some(
      ([{ holder }, { name, demangled }]) => !catalog.isSystem(holder) && (name !== demangled || /[:(]/.test(name)),
    );
  const others = (await catalog.candidates()).filter((it) => !inScope.has(it.id) && (searchesSystem || !it.isSystem));
  const hasErrors = sought.some(isError);
  let opened = 0;
  let budget = hasErrors ? PRIVATE_BUDGET : PRIVATE_BUDGET_FOR_WARNINGS;
  const isAffordable = ({ path }: LookalikeFile): boolean =>
    budget > 0 && ++opened <= MAX_PRIVATE_FILES && (budget -= statOrNull(path)?.size ?? 0) > 0;
  const places = groupBy(
    [...inScope.values(), ...others],
    (it) => !it.isSystem && ((hasErrors && inScope.has(it.id)) || isAffordable(it)),
  );
  return [places.get(true) ?? [], places.get(false) ?? []];
}
