/** Takes what depends on this machine out of a bundle's verdict, and says what the bundle leans on. */
import { basename, dirname, relative } from 'node:path';
import { isDriver } from '../../loader/drivers';
import { absentRequirements } from '../../loader/python/requirements';
import { holdersOf, type Fault } from '../../model/fault';
import type { Artifact, ClosureEntry, Warning } from '../../model/report';
import { newFault, type Results } from '../../model/results';
import { RULES } from '../../model/rules';
import { isLinked, isRefusal } from '../../native/types';
import type { Run } from '../../run';
import { groupBy, memo } from '../../support/collections';
import { isWithin } from '../../support/paths';
import { parseVersion } from '../../support/symbol-versions';
import { listOf } from '../../support/words';
import type { Installation, InstalledBundle } from './installation';
import { isGuaranteed, isSystemPath, tagCeilings } from './policies';

export function holdToItself(run: Run, installation: Installation, results: Results): Results {
  const rules = new SelfContainment(run, installation);
  const faults = results.faults.filter((fault) => holdersOf(fault).some((path) => rules.isInstalled(path)));
  const revised = rules.withoutConsequences(faults.map((fault) => rules.revise(fault)).filter((it) => it !== null));
  const reported = new Set(
    faults
      .filter(({ rule }) => rule === 'missing-library')
      .map(({ library, referencedBy: [holder] }) => `${holder?.path}\0${library}`),
  );
  const unreported = results.artifacts
    .flatMap((artifact) => rules.foundOutside(artifact))
    .filter(({ artifact, library }) => !reported.has(`${artifact}\0${library}`));
  return { ...results, faults: [...revised, ...unreported], warnings: [...results.warnings, ...rules.warnings()] };
}

class SelfContainment {
  /** What a bundle may expect and this machine lacks: libraries, and versions of them. */
  private readonly unverified = new Map<InstalledBundle, Set<string>>();
  private readonly external = new Set<string | null>();
  private readonly pathsByName: Map<string, string[]>;

  constructor(
    private readonly run: Run,
    private readonly installation: Installation,
  ) {
    this.pathsByName = groupBy(installation.owners.keys(), (path) => basename(path));
  }

  /** A fault of the system's own files is not the bundle's. */
  isInstalled(path: string): boolean {
    const { root, environment } = this.installation;
    return isWithin(path, root) || (environment !== null && isWithin(path, environment));
  }

  /** Null for a fault of this machine. */
  revise(fault: Fault): Fault | null {
    const { rule, library, subject } = fault;
    if (library === null) return fault;
    const [holder = fault.artifact] = holdersOf(fault);
    const bundle = this.ownerOf(holder);
    if (!bundle) return fault;
    if (rule === 'missing-library') return this.reviseMissing(fault, bundle, holder, library);
    const hasCeiling = (version: string | null): boolean =>
      tagCeilings(bundle, library).some((it) => parseVersion(it)?.family === parseVersion(version ?? '')?.family);
    // The tag's ceiling judges the version, whatever this machine has.
    if (rule === 'missing-version' && subject !== null && hasCeiling(subject)) return this.leave(bundle, subject);
    if (rule === 'version-too-new' && this.run.settings.maxVersion.length === 0) {
      const advice = `The tag ${bundle.tags?.policy} promises systems whose ${library} is older. Build in that tag's image, or give the wheel a newer tag.`;
      return { ...fault, advice };
    }
    return fault;
  }

  /** Drops the symbols that only follow from a library or version that is absent here. */
  withoutConsequences(faults: Fault[]): Fault[] {
    const unverified = new Set([...this.unverified.values()].flatMap((names) => [...names]));
    return faults.filter(({ rule, cause, library, symbol }) => {
      if (rule !== 'undefined-symbol') return true;
      const isOfAbsent = cause === 'library-not-found' && (this.external.has(library) || unverified.has(library ?? ''));
      return !isOfAbsent && !unverified.has(symbol?.version ?? '');
    });
  }

  /**
   * What a file gets from this machine without a search: its interpreter, and libraries that the system's own have
   * loaded before it asks.
   */
  foundOutside({ path, closure }: Artifact): Fault[] {
    const [file, bundle] = [this.run.files.open(path), this.ownerOf(path)];
    if (!bundle || isRefusal(file) || !isLinked(file)) return [];
    const hasPolicy = Boolean(bundle.tags?.policy);
    const isExternal = ({ name, path: found }: ClosureEntry): boolean =>
      file.needed.includes(name) &&
      found !== null &&
      !this.isInstalled(found) &&
      this.run.confinement?.admits(path, name)?.(found) === false;
    // What --host or --preload brings is there on the user's word.
    const { host, preload } = this.run.settings.hostOf(path);
    const libraries =
      hasPolicy && host === null && preload.length === 0 ? closure.filter(isExternal).map(({ name }) => name) : [];
    const interpreter = file.kind === 'executable' ? file.interpreter : null;
    if (interpreter !== null && (hasPolicy || !isSystemPath(interpreter))) libraries.push(interpreter);
    return libraries
      .filter((library) => !isGuaranteed(bundle, library) && !isDriver(library))
      .map((library) => ({
        ...newFault('external-library', path, '', {
          library,
          referencedBy: [{ path, member: null, function: null }],
        }),
        ...this.describe(bundle, path, library),
      }));
  }

  warnings(): Warning[] {
    return [...this.unverified].map(([{ path }, names]) => ({
      path,
      message: `it may expect ${listOf([...names].sort(), 6)}, which this machine lacks, so what it takes from there is not verified; --sysroot can supply that`,
    }));
  }

  private reviseMissing(fault: Fault, bundle: InstalledBundle, holder: string, library: string): Fault | null {
    const copy = this.pathsByName.get(library)?.find((path) => this.ownerOf(path) === bundle);
    if (copy === undefined && isGuaranteed(bundle, library)) return this.leave(bundle, library);
    const outside = fault.searched.find(({ rule, path }) => /^R(?:UN)?PATH/.test(rule) && !this.isInstalled(path));
    // The bundle has the library, and the loader does not get to it or cannot load it.
    if (copy !== undefined && (outside === undefined || fault.searched.some(({ path }) => path === copy))) return fault;
    this.external.add(library);
    const external = { ...fault, rule: 'external-library', severity: RULES['external-library'].severity } as const;
    if (copy !== undefined && outside !== undefined) {
      const advice = `The ${outside.rule} leads out of the bundle, to ${dirname(outside.path)}, and ${library} lies in ${dirname(copy)}. Set it to $ORIGIN/${relative(dirname(holder), dirname(copy))}.`;
      return { ...external, message: `${library} is looked for only outside the bundle`, advice };
    }
    return { ...external, ...this.describe(bundle, holder, library) };
  }

  private describe(bundle: InstalledBundle, holder: string, library: string): Pick<Fault, 'message' | 'advice'> {
    const policy = bundle.tags?.policy;
    const elsewhere = policy ? `and ${policy} does not promise it` : "nor in the system's directories";
    const message = `${library} is not in the ${bundle.tags ? 'wheel' : 'bundle'}, ${elsewhere}`;
    const byPath = `The file names ${library} by its path on the machine that built it. Link it for the system's own loader, and give each library a soname.`;
    return { message, advice: library.includes('/') ? byPath : this.adviceOn(bundle, holder, library) };
  }

  private adviceOn({ tags }: InstalledBundle, holder: string, library: string): string {
    const required = absentRequirements(this.run, holder, library);
    const giveIt = `name its wheel too, or pass --env with an environment that has it`;
    if (required?.isLikely) return `${library} probably comes from ${required.phrase}, which was not given: ${giveIt}.`;
    const other = this.pathsByName.get(library)?.map((path) => this.ownerOf(path)?.tags?.name)[0];
    if (other)
      return `${library} is in ${other}, which this wheel does not require. Add it to the wheel's dependencies, and import it first.`;
    const remedy = tags
      ? `copy ${library} into the wheel, as auditwheel repair does, or link it statically.`
      : `ship ${library} with a run path from $ORIGIN, or link it statically. If every target system has it, allow it in the config.`;
    return required
      ? `If it comes from a requirement that was not given (${required.names}), ${giveIt}. Otherwise ${remedy}`
      : `To stand alone, ${remedy}`;
  }

  private leave(bundle: InstalledBundle, name: string): null {
    memo(this.unverified, bundle, () => new Set<string>()).add(name);
    return null;
  }

  private ownerOf(path: string): InstalledBundle | undefined {
    const { owners } = this.installation;
    return owners.get(path) ?? owners.get(this.run.files.root.realPath(path));
  }
}
