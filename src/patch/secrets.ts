import { contentText, type Patch, pathsIn } from "./content";

/** The files in which a patch adds something that `find` takes for a secret. */
export const filesAddingSecrets = (patch: Patch, find: (text: string) => string[]): string[] =>
  pathsIn(
    patch.filter(({ before, after }) =>
      find(contentText(after)).some((secret) => !contentText(before).includes(secret)),
    ),
  );
