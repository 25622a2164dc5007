# Each format is both the template in an agent's prompt and the check that the hook runs on its answer.
# `cites` lists the fields whose `path:line` references must exist; `choices` limits a field's first word.
diagnosis:
  heading: Diagnosis
  fields:
    Symptom: what goes wrong, in one line
    Root cause: the faulty logic, and how it leads to the symptom
    Evidence: one to six path:line, each with what it shows
    Reproduction: a command or snippet that works without your temp files, and what it printed
    Confidence: high, medium or low
    Fix: the smallest change at the cause, and the files that it touches
    Regression test: the test file, the case, and the command that runs it
    Ruled out: each falsified hypothesis with its test, or none
    Risk: what else depends on this code
  cites: [Evidence]
  must-cite: true
  choices: { Confidence: [high, medium, low] }
review:
  heading: Review
  fields:
    Item: the issue or work item
    Verdict: whether each claim and proposal holds
    Evidence: path:line for each
    Would touch: the files that a change would need
    Not verified: what you could not check
  cites: [Evidence]
fix:
  heading: Fix report
  fields:
    Change: path:line and what changed
    Test: the test that you added, and its command
    Proof: the line that `away-team verify` printed, or the failing and then passing result that you saw
    Commit: hash and branch
    Risk: what could still break, or none
  cites: [Change, Test]
map:
  heading: Map report
  fields:
    File: docs/CODEMAP.md
    Commit: the commit that the map describes
    Changed: the sections that you wrote, or nothing
pr:
  heading: PR report
  fields:
    URL: the pull request
    Branch: head and base
    Summary: one line, and whether you opened or refreshed it
revision:
  heading: Revision report
  fields:
    Fixed: each thread with its commit, or none
    Proposed: each thread that waits for a decision, or none
    Replied: how many threads, of how many
    Commits: the hashes that you pushed, or none
blocked:
  heading: Blocked
  fields:
    Stage: the step where you stopped
    Reason: why
    Tried: what you tried
    Side effects: none, or every file, commit and remote item that you changed
    Next step: what should happen now
    Needs: what you need, and from whom
change:
  heading: Change
  fields:
    File: the file that the user named
    Symptom: what is wrong
    Wanted: the change, in the user's words
