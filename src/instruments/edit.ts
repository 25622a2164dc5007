import { UsageError, UserError } from "../core/errors";

export interface Edit {
  path: string;
  /** Empty to add to the end of the file. */
  old: string;
  fresh: string;
}

const BLOCK = /^@@@ +(.+?) *\n([\s\S]*?)^@@@$\n?([\s\S]*?)(?=^@@@ |(?![\s\S]))/gm;

/** Each edit is a line `@@@ PATH`, the old lines, a line `@@@`, and the new lines. */
export function editsIn(given: string): Edit[] {
  const text = given
    .replaceAll("\r\n", "\n")
    .replace(/(?<!\n)$/, "\n")
    .trimStart();
  const blocks = [...text.matchAll(BLOCK)];
  if (blocks.map(([whole]) => whole).join("") !== text || blocks.some(([, , old = ""]) => /^@@@ /m.test(old)))
    throw new UsageError("Each edit is a line `@@@ PATH`, the old lines, a line `@@@`, and the new lines.");
  return blocks.map(([, path = "", old = "", fresh = ""]) => ({
    path,
    old,
    fresh: fresh.replace(/^@@@\n(?![\s\S])/m, ""),
  }));
}

/** Whole lines are matched if they can be, and otherwise part of a line. The file keeps its line endings. */
export function applyEdit(text: string, { path, old, fresh }: Edit): string {
  const own = (part: string): string => (text.includes("\r\n") ? part.replaceAll("\n", "\r\n") : part);
  if (old === "") return text + own(text === "" || text.endsWith("\n") ? fresh : `\n${fresh}`);
  const readings = [
    [`\n${old}`, `\n${fresh}`],
    [old, fresh],
    [old.slice(0, -1), fresh.replace(/\n$/, "")],
  ].map((pair) => pair.map(own));
  for (const [sought = "", replacement = ""] of readings) {
    const parts = text.split(sought);
    if (parts.length === 2) return parts.join(replacement);
    if (parts.length > 2)
      throw new UserError(
        `${path} has those lines ${parts.length - 1} times: ${old.split("\n")[0]?.trim()}. Give more of them. Nothing was changed.`,
      );
  }
  const missing = old.split("\n").find((line) => !text.includes(line)) ?? old.split("\n")[0];
  throw new UserError(`${path} does not have those lines: ${missing?.trim()}. Nothing was changed.`);
}
