# Each format is both the template in an agent's prompt and the check that the hook runs on its answer.
# `cites` lists the fields whose `path:line` references must exist; `choices` limits a field's first word.
# `unless-proven` lists the fields that a recorded proof makes needless.
diagnosis:
  heading: Diagnosis
  fields:
    Symptom: one line
    Root cause: the faulty logic, and how it leads to the symptom
    Evidence: one to six path:line
    Reproduction: a command, and what it printed
    Confidence: high, medium or low
    Fix: the change, and its files
    Regression test: the case, and its command
    Ruled out: falsified hypotheses, or none
    Subject: the commit's subject, in this repository's style
    Risk: what else depends on this, any second defect, or none
  optional: [Subject]
  unless-proven: [Reproduction, Fix, Regression test, Ruled out]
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
    Proof: proven, or "not proven" and why; the hook attaches the record
    Subject: the commit's subject, in this repository's style
    Commit: hash and branch, only if you committed
    Risk: what could still break, or none
  optional: [Subject, Commit]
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
finding:
  heading: Finding
  fields:
    Answer: the answer first, in a few lines
    Evidence: path:line for each claim, or the searches that found nothing
    Not checked: what you left out, or nothing
  cites: [Evidence]
checks:
  heading: Check report
  fields:
    Verdict: passed, failed or incomplete
    Commands: each command with its exit code
    Failures: the failing lines as printed, or none
    Log: the path of each whole log, or none
  choices: { Verdict: [passed, failed, incomplete] }
log:
  heading: Log summary
  fields:
    Verdict: what happened, in one line
    First error: its line number and its text, or none
    Patterns: each repeated error with its count, or none
    Not read: the parts that you skipped, or nothing
plan:
  heading: Plan
  fields:
    Goal: what will be true at the end, in one line
    Phases: numbered; each with its files, its change and the command that proves it
    Follows: path:line of the code to imitate, or nothing
    Left out: what the request does not need
    Questions: what only the user can decide, or none
  cites: [Follows]
critique:
  heading: Critique
  fields:
    Verdict: sound, revise or reject
    Problems: each with the phase and its correction, or none
    Evidence: path:line for each
    Simpler: a smaller plan that meets the request, or none
  cites: [Evidence]
  choices: { Verdict: [sound, revise, reject] }
build:
  heading: Build report
  fields:
    Done: what now works
    Files: the files that you changed
    Proof: proven, or "not proven" and why; the hook attaches the record
    Subject: the commit's subject, in this repository's style
    Commits: hashes and branch, only if you committed
    Not done: what is left and who should do it, or nothing
  optional: [Subject, Commits]
intent:
  heading: Intent check
  fields:
    Verdict: matches, drifts or unclear
    Source: the ticket or message that you took as the request
    Delivered: what the change holds, in two lines
    Drift: each difference with its evidence, or none
  choices: { Verdict: [matches, drifts, unclear] }
refused:
  heading: Refused
  fields:
    Reason: outside your domain, or already done, with the evidence
    Colleague: who is better placed, or nobody
