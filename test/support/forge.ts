import { join } from "node:path";
import { atCleanUp } from "./world";

export const replyWith = (page) => (typeof page === "string" ? new Response(page) : Response.json(page));

export function pageOf(items, { searchParams }) {
  const at = Number(searchParams.get("page") ?? 1);
  const size = Math.min(100, Number(searchParams.get("per_page") ?? 20));
  return items.slice((at - 1) * size, at * size);
}

/** What the stand-ins for the forges share: a server on loopback whose `faults` may answer first, and a bare repository. */
export function forgeServer(place, answer) {
  const bare = join(place.top, "remote.git");
  const forge = { bare, requests: [], faults: [] };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const url = new URL(request.url);
      const { method, headers } = request;
      const seen = { method, headers, path: url.pathname, body: await request.json().catch(() => undefined) };
      forge.requests.push(seen);
      const fault = forge.faults[0]?.(seen, () => answer(seen, url));
      if (fault) forge.faults.shift();
      return fault || answer(seen, url);
    },
  });
  atCleanUp(() => server.stop(true));
  place.git("clone", "-q", "--bare", ".", bare);
  return Object.assign(forge, {
    port: server.port,
    git: (...args) => place.git("--git-dir", bare, ...args),
    addRemote(name, address) {
      place.git("remote", "add", name, `${address}.git`);
      place.git("config", "--add", `url.${bare}.insteadOf`, `${address}.git`);
      place.git("fetch", "-q", name);
    },
    /** A branch's commit, which the forge also keeps under a pull request's ref. */
    tipOf(branch, ref) {
      const tip = forge.git("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);
      if (branch && tip) forge.git("update-ref", ref, tip);
      return tip;
    },
  });
}
