/** The roles of a repository's installed agents, in its `.away-team` folder. Installs write it, and the hook reads it. */
export const ROSTER_FILE = "roster.json";
