import { world } from "./world";

// A stand-in for Claude Code whose agent is a shell script. It is for tests of the pipeline, which need no real host.

/** What a turn's script can call. `prove` is the agent's `verify`, and what a script prints is its answer. */
const PRELUDE = `
prove() { away-team verify --repeat 1 "$@" >>"$LOG" 2>&1; }
add_test() { mkdir -p test; echo '[ "$(sh fee.sh)" = 5 ]' > test/fee.sh; }
mend() { echo 'echo 5' > fee.sh; add_test; prove -- sh test/fee.sh; }
report() {
  if [ "$AGENT" = away-team-engineer ]; then
    printf '## Build report\\nDone: the fee is 5\\nFiles: fee.sh\\nProof: see the record\\nNot done: nothing\\n'
  else
    printf '## Diagnosis\\nSymptom: no fee\\nRoot cause: %s\\nEvidence: fee.sh:1\\nConfidence: high\\nRisk: none\\n' "\${1:-it is 0}"
    printf 'Reproduction: sh fee.sh\\nFix: in fee.sh\\nRegression test: none\\nRuled out: none\\n'
  fi
  echo "Subject: \${SUBJECT:-Charge the fee}"
}`;

/** The program is Node's. Under a lead it starts and stops one engineer through the hook, as the real host would. */
const PROGRAM = `
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const [state, ...args] = process.argv.slice(2);
if (!args.includes("--agent")) { console.log("2.1.358 (Claude Code)"); process.exit(); }
const asked = fs.readFileSync(0, "utf8");
const turns = JSON.parse(fs.readFileSync(state + "/turns.json", "utf8"));
const number = fs.readdirSync(state).filter((name) => name.startsWith("asked")).length;
fs.writeFileSync(state + "/asked-" + number, args.join(" ") + "\\n" + asked);
const id = args.find((each) => each.startsWith("--resume="))?.slice(9) ?? crypto.randomUUID();
console.log(JSON.stringify({ type: "system", subtype: "init", session_id: id }));
const isLead = !process.env.AWAY_TEAM_SCRATCH;
const agent = isLead ? "away-team-engineer" : "away-team-investigator";
const own = (words, input) => execFileSync("away-team", words, { input, encoding: "utf8" });
const hook = (event, more) => own(["guard", "--host", "claude"], JSON.stringify({
  hook_event_name: event, session_id: id, cwd: process.cwd(), agent_type: agent, agent_id: "e" + number, ...more }));
setTimeout(() => {
  const scratch = isLead ? /--in (\\w+)/.exec(hook("SubagentStart"))[1] : process.env.AWAY_TEAM_SCRATCH;
  const cwd = own(["check", "--json", "--in", scratch, "--", "true"]) &&
    JSON.parse(own(["scratch", "--list", "--json"])).find((each) => each.id === scratch).path;
  const env = { ...process.env, AGENT: agent, ASKED: asked, LOG: state + "/log" };
  const ran = spawnSync("sh", ["-c", turns[Math.min(number, turns.length - 1)]], { cwd, env, encoding: "utf8" });
  if (isLead) hook("SubagentStop", { last_assistant_message: ran.stdout });
  console.log(JSON.stringify({ type: "result", subtype: "success", result: ran.stdout }));
}, 200);
`;

/** A shop whose fee is wrongly 0. The host plays one of `turns` each time that it is started, and then repeats the last. */
export async function shopWithHost(turns, { files = {}, crew = "bug" } = {}) {
  const place = world({ files: { "fee.sh": "echo 0\n", ...files } });
  const state = place.path("../host");
  const play = (scripts) =>
    place.put(
      `${state}/turns.json`,
      scripts.map((script) => `${PRELUDE}\n${script}`),
    );
  play(turns);
  place.lend("node");
  place.standIn("claude", `exec node '${place.put(`${state}/host.cjs`, PROGRAM)}' '${state}' "$@"`);
  await place.ok(`install --target claude --crew ${crew} --yes`);
  return {
    ...place,
    play,
    /** The arguments and the message of each time that the host was started. */
    asked: () => [...new Bun.Glob("asked-*").scanSync(state)].sort().map((name) => place.read(`${state}/${name}`)),
    /** What the agent's `verify` printed. */
    verified: () => place.read(`${state}/log`),
    /** The word in the trailer of each commit that we made. */
    words: () => place.git("log", "--all", "--format=%B").match(/(?<=^Away-Team-Proof: )\w+/gm) ?? [],
  };
}
