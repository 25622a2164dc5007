name: workers
description: Cheap helpers that any main agent can call, to keep searches, test runs and logs out of its own context.
members:
  - away-team-scout
  - away-team-check-runner
  - away-team-log-summarizer
parallel: 4
