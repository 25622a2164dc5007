# An ordered list per tier. The first row that names the host wins; a config's rows go in front of these.
cheap:
  - { claude: haiku, copilot: gpt-6-luna, codex: gpt-6-luna }
balanced:
  - { claude: sonnet, copilot: claude-sonnet-5.5, codex: gpt-6.2-sol }
strong:
  - { claude: opus, copilot: claude-opus-5.5, codex: gpt-6.3-astra }
