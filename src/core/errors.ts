/** A problem that the user can act on. It is printed as a sentence, with no stack trace. */
export class UserError extends Error {
  readonly exitCode: number = 1;
}

export class UsageError extends UserError {
  override readonly exitCode = 2;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** A signal ended a program that we were waiting for, and was meant for us. */
export class Interrupted extends UserError {
  override readonly exitCode = 130;
  constructor() {
    super("Stopped.");
  }
}
