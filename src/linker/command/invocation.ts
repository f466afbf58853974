/** From the command that a build runs to the arguments that the linker gets. */
import { basename } from 'node:path';
import { LinkcheckError } from '../../model/errors';
import type { Linker } from '../../model/report';
import type { Run } from '../../run';
import { askDriver, isDriver, linkerNamed } from './driver';
import { expandResponseFiles } from './response-files';

export interface Invocation {
  /** The linker that the command selects. */
  linker: Linker;
  /** The linker's arguments: the user's, with any that the driver puts before them. */
  words: string[];
  /** What the driver appends: its libraries and end files. */
  trailing: string[];
  /** Whether the driver links the GPU code of its inputs. */
  linksDeviceCode: boolean;
}

/** Programs that only pass the rest of the command on. They are never started. */
const LAUNCHERS = /^(?:ccache|sccache|distcc|icecc|buildcache|env|time|nice)$/;
const LINKER = /^(?:[\w.]+-)*(?:ld(?:\.(?:bfd|gold|lld|mold))?|gold|mold)(?:-[\d.]+)?$/;

export async function invocationOf(run: Run, command: string[]): Promise<Invocation> {
  const { words, variables, forced } = withoutLaunchers(command);
  const [program = '', ...given] = words;
  if (isDriver(program)) {
    const invocation = await askDriver(run, program, expandResponseFiles(given, run.settings.cwd).words, variables);
    return { ...invocation, linker: forced ?? invocation.linker };
  }
  if (!LINKER.test(basename(program))) {
    const known = 'a gcc, clang or hipcc-style driver, or ld, ld.gold, ld.lld or mold';
    throw new LinkcheckError('usage', `the link command starts with "${program}", and not with ${known}`);
  }
  return { linker: linkerNamed(run, program), words: given, trailing: [], linksDeviceCode: false };
}

/** Ninja's CMake commands read `: && c++ … && :`. */
function withoutLaunchers(command: string[]): {
  words: string[];
  variables: Record<string, string>;
  forced: Linker | null;
} {
  const variables: Record<string, string> = {};
  let forced: Linker | null = null;
  let start = 0;
  for (; start < command.length; start++) {
    const word = command[start] ?? '';
    const [, name, value] = /^([A-Za-z_]\w*)=(.*)$/s.exec(word) ?? [];
    if (name !== undefined) variables[name] = value ?? '';
    else if (basename(word) === 'mold' && /^--?run$/.test(command[start + 1] ?? ''))
      [forced, start] = ['mold', start + 1];
    else if (word !== ':' && word !== '&&' && !LAUNCHERS.test(basename(word))) break;
  }
  const end = command.indexOf('&&', start);
  return { words: command.slice(start, end < 0 ? undefined : end), variables, forced };
}
