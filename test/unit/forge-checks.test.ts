import { expect, test } from "bun:test";
import { checksAt } from "../../src/forge/github-checks";
import { GitLab } from "../../src/forge/gitlab";

const project = { path: "acme/shop" };
const statesOf = ({ checks }) => checks.map(({ state }) => state);

test.each([
  ["a newer run that passed", { id: 6, conclusion: "success" }, ["passed"]],
  ["an older run that passed", { id: 4, conclusion: "success" }, ["failed", "passed"]],
  ["a newer run that was skipped", { id: 6, conclusion: "skipped" }, ["failed", "passed"]],
])("on GitHub, a cancelled check beside %s", async (_name, other, states) => {
  const runs = [{ id: 5, conclusion: "cancelled" }, other].map((run) => ({ name: "test", ...run }));
  const client = { project, list: async (path) => (path.endsWith("check-runs") ? runs : []) };
  expect(statesOf(await checksAt(client, "new"))).toEqual(states);
});

const MERGED = { sha: "merge", ref: "refs/merge-requests/1/merge" };

test.each([
  ["of this commit", { sha: "new" }, [], ["passed"]],
  ["of the last commit", { sha: "old" }, [], []],
  ["that merged this commit", MERGED, ["base", "new"], ["passed"]],
  ["that merged the last commit", MERGED, ["base", "old"], []],
  ["that was skipped", { sha: "new", status: "skipped" }, [], []],
])("on GitLab, a pipeline %s", async (_name, pipeline, parents, states) => {
  const request = { sha: "new", head_pipeline: { id: 1, status: "success", ...pipeline } };
  const client = { project, get: async (path) => (path.endsWith("commits/merge") ? { parent_ids: parents } : request) };
  expect(statesOf(await new GitLab(client).checksOf({ number: 1, commit: "new" }))).toEqual(states);
});
