import { expect, test } from "bun:test";
import { failedStep } from "../../src/forge/github-checks";
import { linkIn, projectOf } from "../../src/forge/links";
import { defused, issuesClosedBy } from "../../src/forge/public-text";
import { reasonOf, waitSeconds } from "../../src/forge/reply";
import { visibleText } from "../../src/forge/visible";
import { crashEventText } from "../../src/pipeline/crash-event";
import { sectionOf, withSection } from "../../src/publish/description";
import { fixesIn, isReverted } from "../../src/publish/history";
import { answersIn, markOf, unansweredIn } from "../../src/publish/remarks";
import { asksForSomething } from "../../src/publish/requests";
import { ASKING, markerOf, setbackMark, standingOf } from "../../src/triage/job";

const HUB = "https://github.com";
const LAB = "https://git.example";
const AZURE = "https://dev.azure.com/org";

test.each([
  [`${HUB}/ab/cd/issues/12#issuecomment-1`, `github issue ${HUB} ab/cd 12`],
  ["https://www.github.com/ab/cd/pull/34/files", `github pull request ${HUB} ab/cd 34`],
  ["http://hub.example:8080/ab/cd/issues/12", "github issue http://hub.example:8080 ab/cd 12"],
  [`${HUB}/ab/cd/actions/runs/80/job/91`, `github job ${HUB} ab/cd 91`],
  [`${HUB}/ab/cd/actions/runs/80/jobs/91`, `github job ${HUB} ab/cd 91`],
  [`${HUB}/ab/cd/runs/91`, `github job ${HUB} ab/cd 91`],
  [`${HUB}/ab/cd/actions/runs/80`, `github run ${HUB} ab/cd 80`],
  [`${HUB}/ab/cd/actions/runs/80/attempts/12`, `github run ${HUB} ab/cd 80 12`],
  [`${LAB}/ab/team/cd/-/issues/12`, `gitlab issue ${LAB} ab/team/cd 12`],
  [`${LAB}/ab/cd/-/work_items/12`, `gitlab issue ${LAB} ab/cd 12`],
  [`${LAB}/ab/cd/-/merge_requests/34/diffs`, `gitlab pull request ${LAB} ab/cd 34`],
  [`${LAB}/ab/cd/-/jobs/91`, `gitlab job ${LAB} ab/cd 91`],
  [`${LAB}/ab/cd/-/pipelines/80`, `gitlab run ${LAB} ab/cd 80`],
  [`${AZURE}/shop/_workitems/edit/12`, `azure issue ${AZURE} shop 12`],
  [`${AZURE}/shop/_build/results?view=logs&buildId=80`, `azure run ${AZURE} shop 80`],
  [`${HUB}/ab/cd/blob/main/issues/12`, undefined],
  [`see ${HUB}/ab/cd/issues/12`, undefined],
])("the link %s", (url, wanted) => {
  const link = linkIn(url);
  expect(
    link && [link.forge, link.kind, link.origin, link.path, link.number, link.attempt ?? []].flat().join(" "),
  ).toBe(wanted);
});

test.each([
  ["git@github.com:ab/cd.git", `github ${HUB} ab/cd`],
  ["ssh://git@ssh.github.com:443/ab/cd", `github ${HUB} ab/cd`],
  ["https://me:secret@hub.example:8443/ab/cd.git/\n", "github https://hub.example:8443 ab/cd"],
  ["git@work:ab/cd.git", `github ${HUB} ab/cd`],
  ["git@github.com-work:ab/cd.git", `github ${HUB} ab/cd`],
  ["git@gitlab.com:ab/cd.git", "gitlab https://gitlab.com ab/cd"],
  [`${LAB}/ab/team/cd`, `gitlab ${LAB} ab/team/cd`],
  ["git@ssh.dev.azure.com:v3/org/shop/web", `azure ${AZURE} shop`],
  [`${AZURE}/shop/_git/web`, `azure ${AZURE} shop`],
  ["https://org.visualstudio.com/shop/_git/web", "azure https://org.visualstudio.com shop"],
  ["http://hub.example/ab/cd", "github http://hub.example ab/cd"],
  ["git@hub.example:ab/cd", "github https://hub.example ab/cd"],
  ["git@hub.example-work:ab/http", `github ${HUB} ab/http`],
  ["git@myssh.example:ab/cd", "github https://myssh.example ab/cd"],
  ["git@gitlab.com:team/v3/ab/cd/ef", "gitlab https://gitlab.com team/v3/ab/cd/ef"],
  ["https://bitbucket.org.example/ab/cd", "github https://bitbucket.org.example ab/cd"],
  ["git@bitbucket.org:ab/cd.git", undefined],
  ["/srv/git/cd.git", undefined],
  ["C:/git/cd", undefined],
])("the remote %j", (url, wanted) => {
  const project = projectOf(url, false, () => "github.com");
  expect(project && Object.values(project).join(" ")).toBe(wanted);
});

test("a CI file makes a host of any other name GitLab", () => {
  expect([`${LAB}/ab/cd`, `${HUB}/ab/cd`].map((url) => projectOf(url, true, String).forge)).toEqual([
    "gitlab",
    "github",
  ]);
});

test.each([
  ["ask @ada", "ask @\u200bada"],
  ["ada@example.com and `@decorator`", "ada@example.com and `@decorator`"],
  ["```\n@ada\n```\n@bo", "```\n@ada\n```\n@\u200bbo"],
  ["/close\n/usr is fine", "/\u200bclose\n/\u200busr is fine"],
  ["<!-- away-team answers 1 -->", "<\u200b!-- away-team answers 1 -->"],
  ["Fixes: ab/cd#3, closes GH-4", "Fixes (see) ab/cd#3, closes (see) GH-4"],
  ["fixes the total", "fixes the total"],
])("%j is defused", (text, wanted) => expect(defused(text)).toBe(wanted));

test("a pull request closes only its own project's issues", () => {
  const text = `Fixes #1, closes AB/cd#2, resolves other/cd#3, fixed ${HUB}/ab/cd/issues/4, see #5`;
  expect(issuesClosedBy(text, "ab/cd")).toEqual([1, 2, 4]);
});

test.each([
  [403, { "retry-after": "7" }, "", 7],
  [403, {}, "API rate limit exceeded", 120],
  [429, {}, "", 120],
  [403, {}, "Forbidden", undefined],
  [200, {}, '{"errors":[{"type":"RATE_LIMITED"}]}', 120],
  [200, {}, '{"title":"rate limit"}', undefined],
  [500, { "retry-after": "7" }, "", undefined],
])("status %d with %j and %j waits %p s", (status, headers, body, seconds) => {
  expect(waitSeconds({ status, headers: new Headers(headers), body }, 1)).toBe(seconds);
});

test("the step that failed a job is the last that failed", () => {
  const step = (name) => `t ##[group]Run ${name}\nt out\nt ##[error]Process completed with exit code 1.`;
  expect(failedStep(`set up\n${step("audit")}\n${step("test")}\nclean up`)).toBe(step("test"));
});

test("a crash event is cut down to its exception and the project's frames, in both of its forms", () => {
  const library = { filename: "lib.py", lineno: 1, in_app: false, vars: { token: "private" } };
  const values = (own) => [{ type: "KeyError", value: "sku", stacktrace: { frames: [library, own] } }];
  const sent = { exception: { values: values({ abs_path: "/a.py", lineno: 5, function: "f", in_app: true }) } };
  const entry = {
    type: "exception",
    data: { values: values({ absPath: "/a.py", lineNo: 5, function: "f", inApp: true }) },
  };
  const wanted = 'KeyError: sku\nTraceback (most recent call last):\n  File "/a.py", line 5, in f';
  expect([sent, { entries: [entry] }, { level: 1 }].map((event) => crashEventText(JSON.stringify(event)))).toEqual([
    wanted,
    wanted,
    undefined,
  ]);
});

const OURS = { subject: "Count it", body: "Because @ada said.\n\nFixes #7\n\nAway-Team-Proof: Verified 0123abcd" };

test("a description has only our commits, and only our own closing line is live", () => {
  const section = sectionOf([{ subject: "Mine", body: "Fixes #8" }, OURS]);
  expect(section).toMatch(/@\u200bada.*\nFixes #7\n.*Away-Team-Proof/s);
  expect(section).not.toContain("#8");
});

test.each([
  ["", "S"],
  ["Theirs", "S\n\nTheirs"],
  ["# Checks\n## What changes\nHint", "# Checks\n## What changes\n\nS\n\nHint"],
  ["## Type of change\n## Description", "## Type of change\n## Description\n\nS\n"],
  ["A\n<!-- away-team -->old<!-- /away-team -->\nB", "A\nS\nB"],
])("our section goes into %j", (description, wanted) => expect(withSection(description, "S")).toBe(wanted));

const thread = (...texts) => ({ comments: texts.map((text, at) => ({ id: `${texts[0]}${at}`, text, author: {} })) });
const reply = (id) => `Done.\n${markOf(id)}`;

test.each([
  ["a comment", [thread("a")], ["a0"]],
  ["a thread that we answered", [thread("a", reply("a0"))], []],
  ["a thread that goes on after our answer", [thread("a", reply("a0"), "Not so")], ["a2"]],
  ["a top-level comment that we answered", [thread("a"), thread(reply("a0"))], []],
  ["a comment that quotes our answer", [thread("a", reply("a0"), `Why?\n> ${markOf("a0")}`)], ["a2"]],
  ["a comment that came before our answer to another", [thread("a", "And b?", reply("a0"))], ["a1"]],
  ["thanks for our answer", [thread("a", reply("a0"), "Thanks!")], []],
])("what waits of %s", (_what, threads, ids) => expect(unansweredIn(threads).map(({ id }) => id)).toEqual(ids));

test("an item that the agent did not answer gets no answer", () => {
  const remarks = ["a", "b", "c"].map((id) => ({ id, said: [id] }));
  const answers = answersIn(
    "**Reply 3:** Declined - too large\nReply 1: changed: renamed\nReply 9: changed: no",
    remarks,
  );
  expect(answers.map(({ id, isChanged, text }) => [id, isChanged, text])).toEqual([
    ["a", true, "renamed"],
    ["c", false, "too large"],
  ]);
});

const commit = (hash, message, time = "2026-03-02T10:00:00Z") => ({ hash, message, time });
const FIX = commit("aaaaaaa1", "Count it (#9)", "2026-03-02T11:00:00+02:00");
const REVERT = commit("bbbbbbb1", 'Revert "Count it"\n\nThis reverts commit aaaaaaa1.');

test.each([
  ["a revert", [REVERT], true],
  ["a revert that was reverted", [REVERT, commit("ccccccc1", "Reapply\n\nThis reverts commit bbbbbbb1.")], false],
  ["a squashed revert", [commit("ddddddd1", 'Revert "Count it" (#10)')], true],
  ["an earlier revert of that name", [commit("ddddddd1", 'Revert "Count it"', "2026-03-02T12:00:00+05:00")], false],
  ["a squashed revert that keeps the number", [commit("ddddddd1", 'Revert "Count it (#9)" (#10)')], true],
  ["the revert of a longer subject", [commit("ddddddd1", 'Revert "Count it twice" (#10)')], false],
  ["another commit's revert", [commit("eeeeeee1", 'Revert "Count it"\n\nThis reverts commit fffffff1.')], false],
])("whether a fix is gone after %s", (_what, reverts, isGone) => expect(isReverted(FIX, reverts)).toBe(isGone));

test("a squash keeps each fix that it holds", () => {
  const message = `Squash\n\n    Fixes #1\n\n    Away-Team-Proof: Verified 0123abcd\n    Away-Team-Cost: 0.2500 USD\n\n* Two\n\nAway-Team-Proof: Checked 4567abcd\n`;
  expect(fixesIn(commit("a", message))).toMatchObject([
    { proof: "0123abcd", issue: "#1", cost: 0.25 },
    { proof: "4567abcd", issue: null, cost: null },
  ]);
});

const by = (login, text, more) => ({ text, author: { login, association: "NONE", ...more } });
const report = (text, association = "MEMBER") => by("dev", `${text}\n${markerOf("7-k")}`, { association });
const ANSWER = by("reporter", "It is so");
const FAILED = report(setbackMark("failed"));
const VOICES = { reporter: "reporter", isTrusted: async ({ login }) => login === "maintainer" };

test.each([
  ["no report", [ANSWER], "due"],
  ["a report", [report("Fixed"), ANSWER], "done"],
  ["a stranger's copy of a report", [report("Fixed", "NONE")], "due"],
  ["a question", [ANSWER, report(ASKING)], "asked"],
  ["a bot's word on a question", [report(ASKING), by("maintainer", "Stale", { isBot: true })], "asked"],
  ["a stranger's answer", [report(ASKING), by("stranger", "It is so")], "asked"],
  ["its reporter's +1", [report(ASKING), by("reporter", "+1")], "asked"],
  ["an answer", [report(ASKING), ANSWER], "due"],
  ["an answer in Japanese", [report(ASKING), by("reporter", "はい")], "due"],
  ["an answer to a Blocked of an earlier release", [report("## Blocked"), ANSWER], "due"],
  ["a third answer", [1, 2, 3].flatMap(() => [report(ASKING), ANSWER]), "done"],
  ["its reporter's word on a failure", [FAILED, ANSWER], "failed"],
  ["a maintainer's word on a failure", [FAILED, by("maintainer", "Again")], "due"],
  ["a third failure", [FAILED, FAILED, FAILED, by("maintainer", "Again")], "failed"],
  ["a run that was put off", [report(setbackMark("postponed"))], "due"],
])("an issue with %s", async (_what, comments, standing) =>
  expect(await standingOf(comments, "7-k", VOICES)).toBe(standing),
);

test.each([
  [
    { message: "Validation Failed", errors: [{ message: "No commits" }, { field: "base", code: "invalid" }] },
    "No commits: base is invalid",
  ],
  [{ message: ["Already exists"] }, "Already exists"],
  [{ message: { title: ["is too long"] } }, "title: is too long"],
  [{ error: "insufficient_scope", error_description: "It needs api" }, "It needs api"],
])("the reason in %j", (body, reason) =>
  expect(reasonOf({ said: "Validation Failed", body: JSON.stringify(body) })).toBe(`Validation Failed: ${reason}`),
);

test.each([
  ["a<!-- hidden -->b", "ab"],
  ["a\r\n<!-- never closed\r\nb", "a"],
  ["`<!-- code -->`\n```\n<!-- code -->\n```", "`<!-- code -->`\n```\n<!-- code -->\n```"],
  ["a\n\n[note]: # (hidden)", "a"],
  ['![hidden](a.png "hidden") <img alt="hidden" src="b.png">', '![](a.png) <img src="b.png">'],
  [`a${[..."hidden"].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join("")}`, "a"],
  ["a\u200bb", "a<U+200B>b"],
])("the page shows of %j", (text, shown) => expect(visibleText(text)).toBe(shown));

test.each([
  ["LGTM", false],
  ["Thanks @dev, great work! 🎉", false],
  [":+1:", false],
  ["/retest", false],
  ["@dependabot rebase", false],
  ["> Please rename it\n\nDone", false],
  ["Any news?", false],
  ["Thanks! Add a test.", true],
  ["LGTM, but the name is odd", true],
  ["Looks good once CI is green", true],
  ["This leaks.", true],
  ["テストを追加してください", true],
  ["/usr/bin is the wrong place", true],
])("whether %j asks for something", (text, asks) => expect(asksForSomething(text)).toBe(asks));
