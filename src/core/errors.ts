/** A problem that the user can act on. It is printed as a sentence, with no stack trace. */
export class UserError extends Error {
  readonly exitCode: number = 1;
}

export class UsageError extends UserError {
  override readonly exitCode = 2;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** Whether the system gave one of these codes, such as `"EACCES EPERM"`. */
export const hasCode = (error: unknown, codes: string): boolean => codes.split(" ").includes(codeOf(error) ?? "");

/** What `work` gives, or undefined if it fails with one of these codes. */
export function unlessCode<T>(codes: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (hasCode(error, codes)) return undefined;
    throw error;
  }
}

/** For a `catch` that can deal with a user's problem. Any other error is a bug, and goes on. */
export function asUserError(error: unknown): UserError {
  if (error instanceof UserError) return error;
  throw error;
}

export function unlessUserError<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    return void asUserError(error);
  }
}

/** A signal ended a program that we were waiting for, and was meant for us. */
export class Interrupted extends UserError {
  override readonly exitCode = 130;
  constructor() {
    super("Stopped.");
  }
}
