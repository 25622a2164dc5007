import { dirname } from "node:path";

const FLAGS = process.getuid?.() === 0 ? ["--mount"] : ["--mount", "--map-root-user"];

/** Whether to skip a test that needs a mount namespace of its own. */
export const lacksMounts = () =>
  !process.env.AWAY_TEAM_ALL_TESTS && !(Bun.which("unshare") && Bun.spawnSync(["unshare", ...FLAGS, "true"]).success);

const after = (script, ...args) => ["unshare", ...FLAGS, "sh", "-c", `${script} && shift && exec "$@"`, "sh", ...args];

/** What to put before a command, so that it alone sees these files in /etc. */
export function withEtc(place, files) {
  const layer = dirname(place.put(`${place.top}/etc/.keep`, ""));
  for (const [name, content] of Object.entries(files)) place.put(`${layer}/${name}`, content);
  return after('mount -t overlay overlay -o "lowerdir=$1:/etc" /etc', layer);
}

/** The same, so that it finds this folder read-only. */
export const withReadOnly = (folder) => after('mount --bind -o ro "$1" "$1"', folder);
