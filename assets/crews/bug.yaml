name: bug
description: Maps the code, finds the root cause, fixes it, opens the pull request and answers its review.
lead: away-team
members:
  - away-team-mapper
  - away-team-investigator
  - away-team-basher
  - away-team-pr-writer
  - away-team-reviewer
routes:
  - when: to map the repository
    agents: [away-team-mapper]
    labels: [map]
  - when: why something fails, or pastes a trace
    agents: [away-team-investigator]
    note: then stop
    labels: [bug, regression, crash]
  - when: for a second opinion on issues
    agents: [away-team-investigator]
    note: one call per item, then stop
    labels: [question, proposal, discussion]
  - when: for a fix, also of a flaky test, a regression, or an issue or failed job by URL or number
    agents: [away-team-investigator, away-team-basher]
    note: but `land` takes the basher's place when the patch is proven
    labels: [fix]
  - when: for a change, naming the file and the wanted behaviour
    agents: [away-team-basher]
    note: with a Change
  - when: for a pull request
    agents: [away-team-pr-writer]
    note: after the user confirms
  - when: to address a pull request's review
    agents: [away-team-reviewer]
    note: after the user confirms
  - when: for a feature, or a one-liner that they already understand
    note: point to the default agent or the engineering crew, and stop
    labels: [enhancement, feature]
