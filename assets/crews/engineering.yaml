name: engineering
description: Plans, criticises and builds a feature or a refactor, then checks it against what was asked.
lead: away-team-lead
members:
  - away-team-planner
  - away-team-critic
  - away-team-engineer
  - away-team-intent-check
  - away-team-scout
  - away-team-investigator
  - away-team-pr-writer
skills: [away-team-tune]
routes:
  - when: where something is, or how a pattern works
    agents: [away-team-scout]
    note: then stop
    labels: [question]
  - when: why something fails, or whether a design holds
    agents: [away-team-investigator]
    note: then stop
    labels: [bug]
  - when: for a plan only
    agents: [away-team-planner, away-team-critic]
    note: then stop
    labels: [proposal, design]
  - when: for a change or a feature that is clear, and fits in about eight files
    agents: [away-team-engineer, away-team-intent-check]
    labels: [chore]
  - when: for work that is larger or unclear, or to plan first
    agents: [away-team-planner, away-team-critic, away-team-engineer, away-team-intent-check]
    labels: [enhancement, feature, refactor]
  - when: whether a change is what was asked for
    agents: [away-team-intent-check]
  - when: for a pull request
    agents: [away-team-pr-writer]
    note: after the user confirms
