import { join } from "node:path";
import { parseToml } from "../../core/json-file";
import type { OwnFile } from "../../core/output";
import { isSamePlace, listFolder, readExactly } from "../../core/read";
import { PRODUCT } from "../../core/roles";
import { fieldsOf, listOf } from "../../core/values";
import type { FileEdit } from "../host";

// Codex files a hook's approval under its position: `FILE:EVENT:GROUP:HANDLER`.

export const eventKey = (event: string): string => event.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();

const APPROVAL_KEY = /^(.*):(\w+:\d+:\d+)$/;

function positionsIn(text: string | undefined): { position: string; identity: string }[] {
  const hooks = fieldsOf(fieldsOf(text?.trim() ? Bun.JSONC.parse(text) : {}).hooks);
  return Object.entries(hooks).flatMap(([event, groups]) =>
    listOf(groups).flatMap((group, groupAt) =>
      listOf(fieldsOf(group).hooks).map((handler, at) => ({
        position: `${eventKey(event)}:${groupAt}:${at}`,
        identity: JSON.stringify([event, fieldsOf(group).matcher, handler]),
      })),
    ),
  );
}

/** For each hook that an edit moves, its new position by its old one. */
export function movesOf({ before, after }: Pick<FileEdit, "before" | "after">): Map<string, string> {
  const arrivals = Map.groupBy(positionsIn(after), ({ identity }) => identity);
  const moves = new Map<string, string>();
  for (const { position, identity } of positionsIn(before)) {
    const arrival = arrivals.get(identity)?.shift();
    if (arrival && arrival.position !== position) moves.set(position, arrival.position);
  }
  return moves;
}

/** A config with each approval at its hook's new position. The approval that stood there goes. */
export function withApprovalsMoved(config: string, hooksFile: string, moves: Map<string, string>): string {
  const taken = new Set(moves.values());
  const move = (table: string): string => {
    const header = /^\[hooks\.state\.(.*)\]/.exec(table);
    const [key = ""] = header ? Object.keys(parseToml(`${header[1]} = 0`, "config.toml")) : [];
    const [, file, position = ""] = APPROVAL_KEY.exec(key) ?? [];
    if (!header || !file || !isSamePlace(file, hooksFile)) return table;
    const moved = moves.get(position);
    if (moved) return `[hooks.state.${JSON.stringify(`${file}:${moved}`)}]${table.slice(header[0].length)}`;
    return taken.has(position) ? "" : table;
  };
  return config
    .split(/^(?=\[)/m)
    .map(move)
    .join("");
}

/** The user's configs as they must be once this edit has moved the user's own hooks. */
export function approvalEdits(edit: FileEdit, home: string): OwnFile[] {
  const moves = movesOf(edit);
  if (moves.size === 0) return [];
  const configs = listFolder(home).filter((name) => /(^|\.)config\.toml$/.test(name) && !name.startsWith(PRODUCT));
  return configs.map((name) => {
    const path = join(home, name);
    return { path, content: withApprovalsMoved(readExactly(path) ?? "", edit.path, moves) };
  });
}
