import { join } from "node:path";
import { SHOP } from "../../support/shop";
import { atCleanUp, world } from "../../support/world";
import { claude } from "./claude";
import { codex } from "./codex";
import { copilot } from "./copilot";
import { opencode } from "./opencode";
import { modelServer } from "./server";

export const DRIVERS = { claude, copilot, codex, opencode };
export const HOSTS = Object.keys(DRIVERS);

/** A scratch world with one real host, which talks to a scripted model. `install` holds more flags, or false for none. */
export async function lab(host, { install = "", approve = true, files = SHOP, ...options } = {}) {
  const driver = DRIVERS[host];
  const place = world({ files, ...options });
  const model = modelServer(driver, place.repo);
  atCleanUp(model.stop);
  place.lend("node");
  place.lend(host, join(import.meta.dir, "../node_modules/.bin", host));
  driver.prepare(place, model.url);
  // No hook can fence Codex's shell, so triage would not start.
  if (host === "codex" && options.isOpen !== false) place.git("config", "away-team.fence", "off");
  if (install !== false) await place.ok(`install --target ${host} --yes ${install}`.trim());
  if (approve) await driver.approve(place);

  /** The first and the last request of a script, and the tool results that it was shown. */
  function seen(script) {
    const all = model.requests.filter((request) => request.script === script);
    return { all, first: all[0], last: all.at(-1), results: all.at(-1)?.results ?? [], text: all.at(-1)?.text ?? "" };
  }

  /** Starts `agent` on the main thread, where it plays the script named main. */
  async function play(scenario, { agent = "away-team", prompt = "@@main", flags = [], cwd } = {}) {
    Object.assign(model, { scenario, requests: [] });
    const result = await place.run([...driver.command(prompt, agent, place), ...flags], { cwd });
    if (result.code !== 0) throw new Error(`${host} exited with ${result.code}:\n${result.out}${result.err}`);
    return result;
  }

  return { ...place, driver, model, seen, play, approve: () => driver.approve(place) };
}
