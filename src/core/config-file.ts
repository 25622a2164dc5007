import { join } from "node:path";
import { UserError } from "./errors";
import { listFolder } from "./read";

/** The config file in a folder, however its name is spelled; the usual name if there is none yet. */
export function configFile(folder: string): string {
  const names = listFolder(folder).filter((name) => /^config\.ya?ml$/i.test(name));
  if (names.length > 1) throw new UserError(`${folder} holds both ${names.join(" and ")}. Keep one.`);
  return join(folder, names[0] ?? "config.yaml");
}
