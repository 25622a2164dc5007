import { join } from "node:path";
import { installedExecutable, ownFolder } from "../core/machine";
import { isCheckout, realPath } from "../core/read";
import { fenceOf, hasNetwork } from "../fence";
import type { ShellFence } from "../fence/shell";
import { areasAt, wallsOf } from "../fence/walls";
import { withoutDatabaseFiles } from "../scratch/database";
import { linksLeaving } from "../scratch/links";
import type { Message } from "./converse";
import type { Ready } from "./prepare";

/** The walls around the shells of one turn's agents. `own` is a private folder that lasts as long as the turn. */
export function shellFenceOf({ place }: Ready, { mailbox, isUnwatched }: Message, own: string): ShellFence | undefined {
  const { machine, root: checkout } = place;
  const fence = isCheckout(checkout) ? fenceOf(checkout, machine) : undefined;
  if (!fence?.program) return undefined;
  const programs = [process.execPath, installedExecutable(machine)].map((path) => realPath(path));
  const areas = [
    // The instruments read the store and the settings, and ask the pipeline for all that would change the store.
    ...areasAt("read", [
      ...programs,
      ownFolder(machine, "state"),
      ownFolder(machine, "config"),
      ...linksLeaving(checkout).map(({ target }) => target),
    ]),
    ...areasAt("write", [mailbox]),
    ...areasAt(
      "hidden",
      [...withoutDatabaseFiles(checkout, machine).keys()].map((path) => join(checkout, path)),
    ),
  ];
  const enclosure = {
    machine,
    checkout,
    own,
    areas,
    allowed: fence.allowed,
    hasNetwork: hasNetwork(fence, machine, isUnwatched),
  };
  return { program: fence.program, walls: wallsOf(enclosure) };
}
