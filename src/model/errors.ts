export const ERROR_CODES = [
  'not-found',
  'unreadable',
  'empty',
  'truncated',
  'malformed',
  'not-a-binary',
  'unsupported',
  'limit-exceeded',
  'nothing-to-check',
  'usage',
  'internal',
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

/** Something that could not be checked. The message gives the cause and does not repeat the path. */
export interface InputError {
  path: string | null;
  code: ErrorCode;
  message: string;
}

/** An expected failure. The API turns it into an entry of the report's `errors`. */
export class LinkcheckError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly path: string | null = null,
  ) {
    super(message);
    this.name = 'LinkcheckError';
  }
}

const SYSTEM_REASONS: Record<string, [ErrorCode, string]> = {
  ENOENT: ['not-found', 'no such file'],
  ENOTDIR: ['not-found', 'no such file'],
  EACCES: ['unreadable', 'permission denied'],
  EISDIR: ['unreadable', 'a directory, where a file was expected'],
  ELOOP: ['unreadable', 'too many levels of symbolic links'],
};

/** Types whatever was thrown while working on `path`. Only a bug is `internal`, and keeps its stack. */
export function toInputError(thrown: unknown, path: string | null = null): InputError {
  if (thrown instanceof LinkcheckError)
    return { path: thrown.path ?? path, code: thrown.code, message: thrown.message };
  if (!(thrown instanceof Error)) return { path, code: 'internal', message: String(thrown) };
  if ('syscall' in thrown && 'code' in thrown) {
    const [code, message] = SYSTEM_REASONS[String(thrown.code)] ?? ['unreadable', thrown.message];
    return { path, code, message };
  }
  return { path, code: 'internal', message: thrown.stack ?? thrown.message };
}
