import type { UnresolvedSymbol } from '../model/unresolved';
import { Query, type Definition } from '../native/search';
import { isRefusal, type Binary } from '../native/types';
import type { Run } from '../run';
import { memo, unique, uniqueBy } from '../support/collections';
import { catalogOf, type CatalogFile } from './catalog';

/** A definition of a missing symbol, before anyone asks whether it can be used. */
export interface Offer {
  candidate: CatalogFile;
  file: Binary;
  definition: Definition;
}

export type Wanted = Pick<UnresolvedSymbol, 'name' | 'version' | 'hidden' | 'demangledOnly'>;

const NONE: Offer[] = [];

/** What the catalog defines of the names that were asked for. Each search is for all the new names together. */
export class Offers {
  private readonly byName = new Map<string, Offer[]>();
  private readonly soughtEverywhere = new Set<string>();

  constructor(private readonly run: Run) {}

  /** A wider search gives a name a new list, and leaves the old one as it is. */
  of({ name }: Wanted): Offer[] {
    return this.byName.get(name) ?? NONE;
  }

  /**
   * With `byIndex`, an archive's members are read only for the names that several archives have. That is enough where
   * nothing is linked, so that it does not matter what kind of definition it is.
   */
  async searchBuildTrees(wanted: Wanted[], { byIndex }: { byIndex: boolean }): Promise<void> {
    const fresh = wanted.filter(({ name }) => !this.byName.has(name));
    if (fresh.length === 0) return;
    const files = await catalogOf(this.run).builtFiles();
    await this.search(fresh, files, byIndex ? 'listed' : 'exact');
    const isContested = (it: Wanted): boolean =>
      this.of(it).length > 1 &&
      uniqueBy(
        this.of(it).filter(({ file }) => file.kind !== 'object'),
        ({ file }) => file,
      ).length > 1;
    if (byIndex) await this.search(fresh.filter(isContested), files, 'exact');
  }

  async searchEverywhere(wanted: Wanted[]): Promise<void> {
    const fresh = wanted.filter(({ name }) => !this.soughtEverywhere.has(name));
    if (fresh.length === 0) return;
    for (const { name } of fresh) this.soughtEverywhere.add(name);
    const catalog = catalogOf(this.run);
    const isInNoTree = fresh.every(({ name }) => this.byName.get(name)?.length === 0);
    const searched = new Set(isInNoTree ? (await catalog.builtFiles()).map(({ id }) => id) : []);
    await this.search(
      fresh,
      (await catalog.candidates()).filter(({ id }) => !searched.has(id)),
      'exact',
    );
  }

  private async search(wanted: Wanted[], files: CatalogFile[], kind: 'exact' | 'listed'): Promise<void> {
    const exact = new Set(wanted.filter((it) => !it.demangledOnly).map((it) => it.name));
    const texts = unique(wanted.map((it) => it.name).filter((name) => !exact.has(name)));
    const byName = exact.size > 0 ? await new Query(this.run.session, kind, [...exact]).search(files) : [];
    const byText = texts.length > 0 ? await new Query(this.run.session, 'demangled', texts).search(files) : [];
    for (const { name } of wanted) this.byName.set(name, []);
    for (const { file, definition } of byName) this.record(definition.name, file, definition);
    for (const { file, definition } of byText) this.record(texts[definition.pattern] ?? '', file, definition);
  }

  private readonly readable = new Map<CatalogFile, Binary | null>();

  private record(name: string, candidate: CatalogFile, definition: Definition): void {
    const file = memo(this.readable, candidate, () => {
      const described = this.run.files.describe(candidate.id);
      return isRefusal(described) || this.run.targets.isScratch(candidate.path) ? null : described;
    });
    if (file) this.byName.get(name)?.push({ candidate, file, definition });
  }
}
