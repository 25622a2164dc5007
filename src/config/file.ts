import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../core/errors";
import { listFolder, statOf } from "../core/read";

/** The config file in a folder, however its name is spelled; the usual name if there is none yet. */
export function configFile(folder: string): string {
  const dangling = [folder, dirname(folder)].find((each) => !existsSync(each) && statOf(each));
  if (dangling) throw new UserError(`${dangling} is a link to a folder that is not there.`);
  const names = listFolder(folder).filter((name) => /^config\.ya?ml$/i.test(name));
  if (names.length > 1) throw new UserError(`${folder} holds both ${names.join(" and ")}. Keep one.`);
  return join(folder, names[0] ?? "config.yaml");
}
