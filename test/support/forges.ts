import { gitHub, issue } from "./github";
import { gitLab } from "./gitlab";
import { shopWithHost } from "./stand-in-host";

/** Each gives a place a forge, on which issue 7 has this text. */
export const FORGES = {
  GitHub: (place, body) => gitHub(place, [issue(7, [], { body })]),
  GitLab: (place, description) =>
    gitLab(place, { "issues/7": { title: "Issue 7", description }, "issues/7/notes": [] }),
};

/** The shop whose fee is wrongly 0, with a scripted host and a forge. */
export async function shopWithForge(name, turns = ["mend; report"], options = {}) {
  const shop = await shopWithHost(turns, options);
  return { shop, forge: FORGES[name](shop, "The fee is 0") };
}

/** The subjects of the commits that a pull request would merge, the oldest first. */
export const subjectsIn = (forge, { branch, base, source }) =>
  forge
    .gitIn(
      source,
      "log",
      "--reverse",
      "--format=%s",
      branch,
      `^${forge.git("merge-base", base, forge.commitOf({ branch, source, state: "open" }, "refs/trial"))}`,
    )
    .split("\n");
