import { readdirSync, rmSync } from "node:fs";
import { EXECUTABLE, world } from "../test/support/world";
import { race, showRace, toolAt } from "./measure";

const place = world();
const large = world();
place.lend("node");
const projects = Array.from({ length: 5000 }, (_, at) => [
  `/projects/${at}`,
  { history: Array(50).fill("x".repeat(190)) },
]);
large.put("~/.claude.json", { projects: Object.fromEntries(projects) });
for (const each of [place, large]) await each.ok("install --target all --yes");

for (const name of readdirSync(place.path("~/.claude/agents"))) {
  const [, head, body] = /^---\n([\s\S]*?)\n---\n([\s\S]*)/.exec(place.read(`~/.claude/agents/${name}`));
  const { description } = Bun.YAML.parse(head);
  place.put(
    `.rulesync/subagents/${name}`,
    `---\n${JSON.stringify({ name: name.replace(".md", ""), description, targets: ["*"] })}\n---\n${body}`,
  );
}

// Each round writes every file anew. Only the copy of the executable stays.
const clear = (folder) => () => {
  for (const name of [".claude", ".copilot", ".github", ".codex"])
    rmSync(`${folder}/${name}`, { recursive: true, force: true });
};
const install = ({ home }) => ({
  argv: [EXECUTABLE, "install", "--target", "all", "--yes"],
  env: { HOME: home },
  before: clear(home),
});
const jobs = {
  "`rulesync generate`": {
    argv: ["node", toolAt("rulesync"), "generate", "-t", "claudecode,copilot,codexcli", "-f", "subagents"],
    before: clear(place.repo),
  },
  "`install --target all`": install(place),
  "the same, with a 50 MB `.claude.json`": install(large),
};
showRace("Installing six agents for three hosts", await race(place, jobs, 11));
