import { expect, test } from "bun:test";
import fc from "fast-check";
import { proven } from "../support/proven";
import { EXECUTABLE } from "../support/world";

/** What the user does in the checkout while one of our git commands is about to run, or has just run. */
const INTERRUPTIONS = {
  edit: "sed -i s/^4/typed/ fee",
  commit: "echo mine > own && $git add own && $git commit -qm Mine own",
  "commit all": "$git commit -qam Mine",
  switch: "$git switch -q side",
  kill: "kill -9 $PPID; exit 1",
};

/** Runs a command, and interrupts it this many git steps before its end. The last steps are those that change things. */
async function interrupted(place, command, kind, fromEnd, steps) {
  const count = place.put("~/count", "");
  const act = `printf . >> ${count}; [ $(wc -c < ${count}) = ${steps - fromEnd} ] && { cd ${place.repo}; { ${INTERRUPTIONS[kind]}; } </dev/null >&2 && touch ~/done; cd "$here"; }`;
  place.standIn(
    "git",
    `git=${Bun.which("git")}; here=$PWD\n[ -z "$WATCHED" ] && exec $git "$@"\n${act}\n$git "$@"; code=$?\n${act}\nexit $code`,
  );
  const { code, err } = await place.run([EXECUTABLE, ...command], { env: { WATCHED: "1" } });
  return { code, err, steps: place.read(count).length };
}

async function ready(branch) {
  const place = await proven();
  place.git("branch", "side");
  if (branch !== "main") place.git("switch", "-qc", branch);
  return place;
}

test.each([
  ["land", "main"],
  ["land", "work"],
  ["undo", "main"],
])("whatever the user does during %s on %s, their work survives", async (verb, branch) => {
  const prepared = async () => {
    const place = await ready(branch);
    if (verb === "undo") await place.ok("land");
    return { ...place, command: verb === "land" ? ["land", place.proof] : ["undo"] };
  };
  const undisturbed = await prepared();
  const { steps } = await interrupted(undisturbed, undisturbed.command, "edit", 0, 0);
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...Object.keys(INTERRUPTIONS)),
      fc.noBias(fc.nat(Math.min(steps - 1, 90))),
      async (kind, fromEnd) => {
        const place = await prepared();
        const { code, err } = await interrupted(place, place.command, kind, fromEnd, steps);
        const expectWorkKept = () => {
          expect(place.read("fee")).toMatch(kind === "edit" ? /typed.*staged.*unstaged/s : /staged.*unstaged/s);
          expect(place.git("show", ":fee")).toContain("staged");
          if (kind.startsWith("commit") && place.has("~/done"))
            expect(place.git("log", "--branches", "--format=%s")).toContain("Mine");
        };
        expect(err).not.toMatch(/^\s+at /m);
        expectWorkKept();
        const last = kind === "kill" ? (await place.cli(place.command)).code : code;
        expectWorkKept();
        if (verb === "land" && (last === 0 || /^(kill|edit)/.test(kind)))
          expect(place.git("log", "--branches", "--format=%H", "-Sfee=5", "--", "fee").split("\n")).toEqual([
            expect.stringMatching(/\w/),
          ]);
        // Nothing of ours is left half done: the files and the index have the fix if HEAD has it.
        const hasFix = [place.git("show", "HEAD:fee"), place.git("show", ":fee"), place.read("fee")].map((text) =>
          text.includes("fee=5"),
        );
        expect(new Set(hasFix).size).toBe(1);
        if (verb === "undo" && /^(kill|edit)/.test(kind))
          expect([hasFix[0], place.git("branch", "--show-current")]).toEqual([false, "main"]);
      },
    ),
    { seed: 21, numRuns: Number(process.env.AWAY_TEAM_RUNS ?? 20), endOnFailure: true },
  );
});
