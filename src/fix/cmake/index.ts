// Puts a dependency where a CMake target has its others: in its `target_link_libraries`, or in the argument of
// whatever wrapper leads there.

import { groupBy, memo, once, unique } from '../../support/collections';
import {
  LINK_SCOPES,
  isImpliedBy,
  type DeclaredTarget,
  type DeclaredLink,
  type CallSite,
} from '../../targets/cmake/declarations';
import { linkCommands } from '../../targets/cmake/edit';
import { isKnown } from '../../targets/cmake/language/scope';
import { blocksAround, type CMakeCommand } from '../../targets/cmake/language/syntax';
import type { Sources } from '../../targets/cmake/sources';
import type { CMakeRequest, LinkItem } from '../../targets/requests';
import type { LinkScope } from '../../targets/types';
import { obstaclesIn } from '../ownership';
import { Obstacle, type SourceFile, type Step } from '../placement';
import { TargetCall, LAST_TIER, type SlotCandidate } from './call';
import { addComponents, componentOf } from './components';
import { Habits, compareScores } from './habits';
import { addAfter, addLookups, statementDefining } from './new-calls';

/** Conditions on how the project is built, and not on what is in it. */
const KIND_OF_BUILD = /^(?:\$\{)?(?:UNIX|LINUX|WIN32|APPLE|MSVC|CMAKE_SYSTEM_NAME|(?:\w+_)?BUILD_SHARED(?:_LIBS)?)\}?$/;

interface SlotChoice extends SlotCandidate {
  word: string;
}

/** What is learnt about a project serves all its fixes. */
export class CMakePlacer {
  readonly habits = once(() => new Habits(this.sources.declarations()));

  /** The words that each call has been given so far. One call may define a static and a shared variant. */
  readonly added = new Map<CMakeCommand, Set<string>>();
  private readonly obstacles = new Map<string, ReturnType<typeof obstaclesIn>>();

  constructor(readonly sources: Sources) {}

  place(request: CMakeRequest): Step[] {
    return new TargetPlacer(request, this).steps();
  }

  obstacleAt({ file: path, end }: Pick<CMakeCommand, 'file' | 'end'>): Obstacle | null {
    const { topDirectory: sources, tree, read } = this.sources;
    return memo(this.obstacles, path, () => obstaclesIn({ path, text: read(path) }, { sources, tree }))(end);
  }
}

class TargetPlacer {
  private readonly sources: Sources;
  private readonly name: string;
  private readonly target: DeclaredTarget | undefined;

  constructor(
    private readonly request: CMakeRequest,
    private readonly project: CMakePlacer,
  ) {
    this.sources = project.sources;
    this.name = request.user.name;
    this.target = this.sources.declarations().targets.get(this.name);
  }

  steps(): Step[] {
    const certain = this.target?.links.filter((link) => link.certain) ?? [];
    const { steps: components, rest } = this.components(
      this.request.items.filter((item) => !this.gives(certain, item)),
    );
    const choices = rest.map((item) => ({ item, choice: this.choose(item) }));
    const chosen = choices.flatMap(({ choice }) => choice ?? []);
    for (const { call, word } of chosen) memo(this.project.added, call.site.command, () => new Set<string>()).add(word);
    const bySlot = groupBy(
      chosen,
      ({ call, slot }) => `${call.site.order} ${call.site.command.start} ${slot.kind} ${slot.heading.join()}`,
    );
    const extensions = [...bySlot.values()].flatMap(
      (same) =>
        same[0]?.call.step(
          same[0].slot,
          same.map(({ word }) => word),
        ) ?? [],
    );
    const unplaced = choices.flatMap(({ item, choice }) => (choice ? [] : item));
    return [
      ...this.lookups(rest),
      ...components,
      ...extensions,
      ...(unplaced.length > 0 ? [this.newCall(unplaced)] : []),
    ];
  }

  private fileAt(path: string): SourceFile {
    return { path, text: this.sources.read(path) };
  }

  private scopesOf(links: DeclaredLink[], { name, alternatives = [] }: LinkItem): LinkScope[] {
    const declarations = this.sources.declarations();
    const names = [declarations.nameIn(name), ...alternatives];
    return links.filter(({ item }) => names.includes(declarations.nameIn(item))).map(({ scope }) => scope ?? 'PUBLIC');
  }

  private gives(links: DeclaredLink[], item: LinkItem): boolean {
    const scopes = this.scopesOf(links, item);
    const needed: LinkScope[] = item.scope === 'PUBLIC' ? ['PRIVATE', 'INTERFACE'] : [item.scope];
    return scopes.includes('PUBLIC') || needed.every((scope) => scopes.includes(scope));
  }

  /** The calls that are the target's alone, that this configuration ran, and that we may edit. */
  private readonly calls = once(() => {
    const { target, sources } = this;
    if (!target) return [];
    const trace = sources.trace();
    const outer = [...target.linkCalls, ...target.definitions].map(({ site }) => site);
    // A function that names the target literally is no wrapper, and its call to link is the target's own.
    const inner = target.linkCalls.flatMap(({ command, site, undecided }): CallSite[] =>
      command !== site.command && command.args[0]?.text === this.name
        ? [{ ...site, command, undecided, definition: null }]
        : [],
    );
    const isEditable = ({ command, definition, undecided }: CallSite): boolean =>
      (definition !== null || command.name === 'target_link_libraries') &&
      (trace.runs.get(command) ?? 1) === 1 &&
      !blocksAround(command).some(({ name }) => name === 'foreach' || name === 'while') &&
      isImpliedBy(target, undecided) &&
      !this.project.obstacleAt(command);
    const sites = [...unique(outer), ...inner].filter(isEditable);
    return sites.map(
      (site) => new TargetCall(site, this.fileAt(site.command.file), this.name, trace, this.project.habits()),
    );
  });

  private components(items: LinkItem[]): { steps: Step[]; rest: LinkItem[] } {
    const components = items.flatMap(({ name }) => componentOf(name) ?? []);
    const call = components.length > 0 && this.calls().find(({ site }) => site === this.target?.definitions[0]?.site);
    const { command } = call ? call.site : {};
    const siblings = command ? (command.parent?.body ?? this.sources.files.commandsOf(command.file)) : [];
    const steps = call && addComponents(call, components, siblings, this.sources.declarations());
    return steps ? { steps, rest: items.filter(({ name }) => componentOf(name) === null) } : { steps: [], rest: items };
  }

  private choose(item: LinkItem): SlotChoice | null {
    const mustBePrivate = this.mustBePrivate(item);
    const isTarget = item.isOwn || item.name.includes('::') || this.sources.declarations().targets.has(item.name);
    const ordinary = this.calls().filter((call) => this.conditionsOf(call, item).length === 0);
    const conditional = this.calls().filter((call) => !ordinary.includes(call) && this.suitsAnyDependency(call, item));
    for (const calls of [ordinary, conditional]) {
      const candidates = calls.flatMap((call) => call.candidates(item.scope, isTarget, !item.isOwn));
      for (let tier = 0; tier <= LAST_TIER; tier++) {
        const working = candidates.flatMap((it) => (it.tier === tier && this.tryOut(it, item, mustBePrivate)) || []);
        const [best] = working.sort((a, b) => compareScores(a.scores, b.scores));
        if (best) return best;
      }
    }
    return null;
  }

  /** The branches around a call that hold neither the target's definition nor the dependency's. */
  private conditionsOf({ site }: TargetCall, item: LinkItem): CMakeCommand[] {
    const definitions = [this.target, this.sources.declarations().targets.get(item.name)].flatMap(
      (it) => it?.definitions ?? [],
    );
    const shared = definitions.flatMap((it) => (it.site.command.parent ? armsAround(it.site.command) : []));
    return armsAround(site.command).filter((arm) => !shared.includes(arm));
  }

  /** A call under an option holds what that option needs. One under a kind of build, or with an `else`, holds anything. */
  private suitsAnyDependency(call: TargetCall, item: LinkItem): boolean {
    const isGeneral = (arm: CMakeCommand): boolean =>
      arm.name !== 'if' || arm.alternatives.length > 0 || arm.args.some(({ text }) => KIND_OF_BUILD.test(text));
    return this.conditionsOf(call, item).every(isGeneral) || call.asWritten().linksOf(this.name).length === 0;
  }

  /** CMake refuses to export a target whose users would need one that is not exported. */
  private mustBePrivate({ name, isOwn, scope }: LinkItem): boolean {
    const declarations = this.sources.declarations();
    const { exported } = declarations;
    if (!isOwn || !exported.has(this.name) || exported.has(name) || ![...exported].every(isKnown)) return false;
    if (scope === 'PRIVATE' && /^(?:shared|module|executable)$/.test(this.request.user.kind)) return true;
    throw new Obstacle(
      `CMake would refuse it: ${this.name} is exported, and ${name} is in no export set. Install ${name} with it first.`,
    );
  }

  /** The first spelling that makes the link in this slot, and how well that suits. */
  private tryOut(
    candidate: SlotCandidate,
    item: LinkItem,
    mustBePrivate: boolean,
  ): (SlotChoice & { scores: number[] }) | null {
    const { call, slot, neighbours, tier } = candidate;
    const nearby = neighbours.length > 0 ? neighbours : this.mentions();
    const spellings =
      item.isOwn || item.name.includes('::') ? this.project.habits().spellingsOf(item.name, nearby) : [item.name];
    const given = this.project.added.get(call.site.command) ?? new Set<string>();
    for (const word of call.isDirect
      ? [this.project.habits().nameOf(item.name, nearby)]
      : unique([...given, ...spellings])) {
      const trial = call.tryWith(slot, word);
      // A link in a branch that we cannot decide counts only where the list's other words go the same way.
      const links = trial.linksOf(this.name).filter(({ certain }) => certain || tier === 0);
      const wanted = given.has(word) ? item : { ...item, alternatives: [] };
      if (!this.gives(links, wanted) || !trial.onlyAdds(word, this.name, call.asWritten())) continue;
      const scopes = this.scopesOf(links, item);
      const others = this.target?.linkCalls.filter(({ site }) => site !== call.site) ?? [];
      const firsts = [...others, ...trial.linkCallsOf(this.name)].flatMap(({ first }) =>
        first !== undefined && isKnown(first) ? first : [],
      );
      const signatures = unique(firsts.map((first) => LINK_SCOPES.has(first)));
      if (signatures.length > 1 || (mustBePrivate && scopes.some((scope) => scope !== 'PRIVATE'))) return null;
      const isForFlags = /OPT|FLAG/.test(slot.heading.join()) && tier > 0;
      const isBeside = call.file.path === this.target?.call?.file;
      const isExact = scopes.includes(item.scope) || signatures[0] === false;
      return {
        ...candidate,
        word,
        scores: [!isForFlags, isExact, isBeside, slot.kind === 'list', neighbours.length].map(Number),
      };
    }
    return null;
  }

  private readonly mentions = once(() =>
    unique(this.target?.links.flatMap(({ site }) => site ?? []) ?? []).flatMap((site) =>
      this.project.habits().mentionsIn(site),
    ),
  );

  /** The file for new commands, and the command that they go beside. */
  private home(): { file: SourceFile; anchor: CMakeCommand | null } {
    const anchor = this.target ? statementDefining(this.target, this.sources.trace().runs) : null;
    const path = anchor?.file ?? this.request.file;
    if (path === null) throw new Obstacle(`The file that defines ${this.name} was not found.`);
    if (!anchor && this.sources.isEditedSinceConfigure(path)) {
      throw new Obstacle(`${path} has changed, and may no longer define ${this.name}: run CMake again.`);
    }
    const file = this.fileAt(path);
    const obstacle = this.project.obstacleAt({ file: path, end: anchor?.end ?? file.text.length });
    if (!obstacle) return { file, anchor };
    // The target may come from an included file that is not ours, or above the part of a generated one that is kept.
    const including = this.target?.call;
    if (including && !this.project.obstacleAt(including))
      return { file: this.fileAt(including.file), anchor: including };
    throw obstacle;
  }

  private lookups(items: LinkItem[]): Step[] {
    const commands = unique(items.flatMap(({ lookup }) => lookup?.portable ?? []));
    if (commands.length === 0) return [];
    const { file, anchor } = this.home();
    return [
      anchor
        ? addLookups(file, this.sources.files.commandsOf(file.path), anchor, commands)
        : addAfter(file, null, commands),
    ];
  }

  private newCall(items: LinkItem[]): Step {
    const { file, anchor } = this.home();
    const spelled = items.map((item) => ({
      ...item,
      name: item.isOwn ? this.project.habits().nameOf(item.name, this.mentions()) : item.name,
    }));
    const signature = this.sources.signatureOf(this.name);
    const isForced = signature === 'plain' && items.some((item) => this.mustBePrivate(item));
    return addAfter(file, anchor, linkCommands(this.request.user, spelled, isForced ? null : signature));
  }
}

/** The `if`, `elseif` or `else` of each branch that holds a command. */
function armsAround(command: CMakeCommand): CMakeCommand[] {
  const blocks = blocksAround(command);
  return blocks.filter(
    ({ name, alternatives }, index) =>
      /^(?:if|elseif|else)$/.test(name) && !alternatives.some((arm) => arm === blocks[index - 1]),
  );
}
