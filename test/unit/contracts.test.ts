import { expect, test } from "bun:test";
import { BUILT_IN } from "../../src/config/roles";
import { decide } from "../../src/contracts/decide";
import { findReport, formProblems } from "../../src/contracts/report";
import { fold } from "../../src/journal/state";
import { BLOCKED, DIAGNOSIS, FIX_REPORT } from "../support/shop";

const role = (name) => BUILT_IN.roles[`away-team-${name}`];
const startOf = (run, name) => ({
  run,
  agent: role(name).name,
  reports: role(name).reports,
  pool: role(name).pool?.name,
});
const PROOF = { id: "0badf00d", lines: ["Verified: it."], waits: true, files: ["src/cart.js"] };
const LOW = DIAGNOSIS.replace("high", "low");
const OTHER = DIAGNOSIS.replace("the total", "the search");

const start = (run, name = "investigator", task = undefined) => ({
  kind: "start",
  start: { ...startOf(run, name), task },
  greeting: [],
});
function stop(run, answer, more = {}, name = "investigator") {
  const kinds = [...role(name).reports, "blocked"];
  const facts = {
    report: findReport(answer, kinds),
    problems: formProblems(answer, kinds),
    calls: 0,
    readsOnly: true,
    changed: [],
  };
  return { kind: "stop", start: startOf(run, name), answer, ...facts, ...more };
}
const ran = (run, answer, more) => [start(run), stop(run, answer, more)];
const call = (handOff, more = {}, name = "basher") => ({
  kind: "hand-off",
  call: { agent: role(name).name, handOff, task: more.task },
  callee: role(name),
  saved: [],
  rewrites: true,
  ...more,
});
const prompt = (text) => ({ kind: "prompt", text, lead: "away-team" });
const TURN_END = { kind: "turn-end" };
const RETURNED = { kind: "returned", cutOff: new Map() };
const land = (proof) => ({ kind: "land", proof });

/** Plays events through `decide`. One that is a function gets the ids of the reports so far. */
function play(crewEvents) {
  const journal = [];
  let verdict = null;
  for (const [now, given] of crewEvents.flat().entries()) {
    const crewEvent = typeof given === "function" ? given(journal.flatMap(({ report }) => report?.id ?? [])) : given;
    const decision = decide(fold(journal), crewEvent, { now, source: crewEvent.source ?? "one" });
    journal.push(...decision.events.map((event) => ({ ...event, time: now })));
    verdict = decision.verdict;
  }
  return {
    journal,
    said: verdict ? `${verdict.kind}: ${verdict.reason ?? verdict.text ?? verdict.changes.prompt}` : "nothing",
  };
}

const byId = (at, more) => (ids) => call(`@diagnosis:${ids[at]}`, more);
const HELD = /^deny: .*the user has not answered/;
const ASKED = [TURN_END, prompt("Yes")];

test.each([
  ["a sure Diagnosis is handed on", [ran("a", DIAGNOSIS), call("@diagnosis")], /^rewrite: [\s\S]*the total/],
  ["an unsure one is held, each time", [ran("a", LOW), call("@diagnosis"), call("@diagnosis")], HELD],
  ["so is one that is typed out", [call(LOW)], HELD],
  ["unless the user pasted it", [prompt(LOW), call(LOW)], /^nothing/],
  ["a Change does not get around a gate", [ran("a", LOW), call("## Change\nFile: a\nWanted: b")], HELD],
  [
    "a patch to billing is held",
    [ran("a", DIAGNOSIS, { proof: { ...PROOF, files: ["app/billing.js"] } }), land(PROOF.id)],
    HELD,
  ],
  ["the user's turn opens a gate", [ran("a", LOW), ASKED, call("@diagnosis")], /^rewrite/],
  ["and a typed one", [call(LOW), ASKED, call(LOW)], /^nothing/],
  [
    "a prompt before the lead has asked does not",
    [start("a"), TURN_END, stop("a", LOW), prompt("Yes"), call("@diagnosis")],
    HELD,
  ],
  ["nor does a notification", [ran("a", LOW), TURN_END, prompt("<task-notification>"), call("@diagnosis")], HELD],
  ["nor our own note", [ran("a", LOW), TURN_END, prompt("away-team: a warning"), call("@diagnosis")], HELD],
  ["another bug's gate holds nothing", [ran("a", LOW), ran("b", OTHER), byId(1)], /^rewrite: [\s\S]*the search/],
  ["a gate holds no reader", [ran("a", LOW), call("More", {}, "investigator")], /^nothing/],
  [
    "a bare reference after parallel runs",
    [start("a"), start("b"), stop("a", DIAGNOSIS), stop("b", OTHER), call("@diagnosis")],
    /Name one: .*search.*total/,
  ],
  ["or after a Blocked one", [ran("a", DIAGNOSIS), ran("b", BLOCKED), call("@diagnosis")], /Name one/],
  ["or while another still runs", [ran("a", DIAGNOSIS), start("b"), call("@diagnosis")], /Name one/],
  [
    "a resumed agent's second report counts",
    [ran("a", DIAGNOSIS), ran("a", OTHER), call("@diagnosis")],
    /^rewrite: [\s\S]*the search/,
  ],
  ["a Review authorises nothing", [call("## Review\nVerdict: fix it")], /authorises nothing/],
  ["the lead is given the proof", [ran("a", DIAGNOSIS, { proof: PROOF }), RETURNED], /Verified: it.\n.*land 0badf00d/],
  ["once", [ran("a", DIAGNOSIS), RETURNED, RETURNED], /^nothing/],
  ["a fix with none is marked", [stop("a", FIX_REPORT, {}, "basher"), RETURNED], /Not proven/],
  ["a proven patch lands", [ran("a", DIAGNOSIS, { proof: PROOF }), land()], /^nothing/],
  ["an unproven one does not", [ran("a", DIAGNOSIS), land()], /no proven patch/],
  ["nor does a stranger's", [ran("a", DIAGNOSIS), land("12345678")], /belongs to no report/],
  ["a bad report goes back", [ran("a", "Hm."), stop("a", "Hm.")], /^block/],
  ["twice at most", [ran("a", "Hm."), stop("a", "Hm."), stop("a", "Hm."), TURN_END], /^block: .*no valid report/],
  [
    "a write by a reader is told",
    [ran("a", DIAGNOSIS, { changed: ["x"] }), call("@diagnosis")],
    /^deny: .*repository changed/,
  ],
  [
    "as is a tree that git could not read",
    [ran("a", DIAGNOSIS, { whyUnknown: "no git" }), TURN_END],
    /not known whether.*no git/,
  ],
  ["a fifth worker waits", [..."abcde"].map(() => call("Find it", {}, "scout")), /already running/],
  [
    "four that two hook lines see do not",
    [..."abcd"].flatMap(() => ["one", "two"].map((source) => call("Find it", { source }, "scout"))),
    /^nothing/,
  ],
  [
    "a late supply goes to its own task",
    [
      ran("a", DIAGNOSIS),
      ran("b", OTHER),
      byId(0, { rewrites: false, task: "x" }),
      byId(1, { rewrites: false, task: "y" }),
      start("c", "basher", "y"),
    ],
    /^context: (?![\s\S]*the total)[\s\S]*the search/,
  ],
])("%s", (_name, crewEvents, said) => {
  expect(play(crewEvents).said).toMatch(said);
});

test("a start and a stop that two hook lines see count once", () => {
  const { journal } = play([start("a"), ran("a", DIAGNOSIS), { ...stop("a", DIAGNOSIS), source: "two" }]);
  expect(journal.map(({ type }) => type)).toEqual(["start", "end", "note"]);
});
