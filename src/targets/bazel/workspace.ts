import { join } from 'node:path';
import { memo } from '../../support/collections';
import { isFile, readTextOrNull } from '../../support/paths';
import { callsIn, type Call } from '../calls';
import { formatLabel, parseLabel, type Label } from './labels';

const DEPENDENCY_ATTRIBUTES = ['deps', 'implementation_deps', 'dynamic_deps', 'srcs', 'data', 'actual'];

interface BuildFile {
  path: string;
  rules: Map<string, Call>;
  defaultVisibility: string[];
}

/** What the BUILD files say literally. The output tree records neither lines, nor dependencies, nor visibility. */
export class Workspace {
  private readonly buildFiles = new Map<string, BuildFile | null>();
  private readonly directory: string;

  constructor(private readonly outputBase: string) {
    this.directory = readTextOrNull(join(outputBase, 'DO_NOT_BUILD_HERE'))?.trim() ?? outputBase;
  }

  buildFileOf({ repository, package: directory }: Label): BuildFile | null {
    const home = join(repository === '' ? this.directory : join(this.outputBase, 'external', repository), directory);
    return memo(this.buildFiles, home, () => {
      const path = ['BUILD.bazel', 'BUILD'].map((name) => join(home, name)).find(isFile);
      if (path === undefined) return null;
      const calls = callsIn(readTextOrNull(path) ?? '');
      const rules = new Map(calls.map((call) => [call.strings.get('name')?.join('') ?? '', call]));
      const defaults = calls.find((call) => call.function === 'package');
      return { path, rules, defaultVisibility: defaults?.strings.get('default_visibility') ?? [] };
    });
  }

  ruleOf(label: Label): Call | null {
    return this.buildFileOf(label)?.rules.get(label.name) ?? null;
  }

  dependenciesOf(label: Label): Label[] {
    const strings = this.ruleOf(label)?.strings;
    return DEPENDENCY_ATTRIBUTES.flatMap((name) => strings?.get(name) ?? []).map((text) => parseLabel(text, label));
  }

  /** Whether the BUILD file surely keeps `user` from depending on `provider`. A package group may admit anyone. */
  hides(provider: Label, user: Label): boolean {
    const rule = this.ruleOf(provider);
    const isNeighbour = formatLabel({ ...user, name: provider.name }) === formatLabel(provider);
    if (!rule?.function.startsWith('cc_') || isNeighbour) return false;
    const visibility = rule.strings.get('visibility') ?? this.buildFileOf(provider)?.defaultVisibility ?? [];
    return visibility.every((text) => {
      const { package: directory, name } = parseLabel(text, provider);
      if (name === '__pkg__') return user.package !== directory;
      if (name === '__subpackages__') return directory !== '' && !`${user.package}/`.startsWith(`${directory}/`);
      return text === '//visibility:private';
    });
  }
}
