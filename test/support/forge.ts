import { join } from "node:path";
import { atCleanUp } from "./world";

export const replyWith = (page) => (typeof page === "string" ? new Response(page) : Response.json(page));

export function pageOf(items, { searchParams }) {
  const at = Number(searchParams.get("page") ?? 1);
  const size = Math.min(100, Number(searchParams.get("per_page") ?? 20));
  return items.slice((at - 1) * size, at * size);
}

/** `dev` is the one who is logged in. */
export const PEOPLE = {
  dev: { id: 1, mayWrite: true },
  reviewer: { id: 2, mayWrite: true },
  reader: { id: 3, isMember: true },
  stranger: { id: 4 },
  project_4_bot_1: { id: 5, isBot: true, isMember: true },
};
export const BOT = "project_4_bot_1";

/**
 * What the stand-ins for the forges share: a server on loopback whose `faults` may answer first, a bare repository for each
 * project, and what is on their pull requests. `ci` gives a commit's checks, each as `{ name, state, log, isForeign }`.
 */
export function forgeServer(place, home, answer) {
  const bare = join(place.top, "remote.git");
  const bares = { [home]: bare };
  const jobs = [];
  let lastId = 70;
  const forge = { bare, requests: [], faults: [], pulls: [], comments: [], threads: [], mayPush: true, ci: () => [] };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const url = new URL(request.url);
      const { method, headers } = request;
      const body = await request.json().catch(() => undefined);
      const seen = { method, headers, path: url.pathname, query: url.search, body };
      forge.requests.push(seen);
      const fault = forge.faults[0]?.(seen, () => answer(seen, url));
      if (fault) forge.faults.shift();
      const reply = await (fault || answer(seen, url));
      forge.afterRequest?.();
      return reply;
    },
  });
  atCleanUp(() => server.stop(true));
  place.git("clone", "-q", "--bare", ".", bare);
  const gitIn = (project, ...args) => place.git("--git-dir", bares[project], ...args);
  const tipIn = (project, branch) => gitIn(project, "for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);
  const said = (body, by) => ({ id: ++lastId, body, by });
  return Object.assign(forge, {
    port: server.port,
    bares,
    jobs,
    gitIn,
    said,
    git: (...args) => gitIn(home, ...args),
    tip: (branch, project = home) => tipIn(project, branch),

    /** Makes a project's address lead to its repository, in the checkout or in another clone. */
    route(project, folder = place.repo) {
      if (!bares[project]) {
        bares[project] = join(place.top, `${project.replaceAll("/", "-")}.git`);
        place.git("clone", "-q", "--bare", bare, bares[project]);
      }
      place.git("-C", folder, "config", "--add", `url.${bares[project]}.insteadOf`, `${forge.origin}/${project}.git`);
    },
    addRemote(name, project = home) {
      forge.route(project);
      place.git("remote", "add", name, `${forge.origin}/${project}.git`);
      place.git("fetch", "-q", name);
    },
    clone(folder) {
      place.git("clone", "-q", bare, folder);
      place.git("-C", folder, "remote", "set-url", "origin", `${forge.origin}/${home}.git`);
      forge.route(home, folder);
      return folder;
    },
    /** A colleague's commit on a branch of the remote, which starts at `from` if it is new. */
    pushAs(branch, files = {}, { from = "main", email = "colleague@example.com", project = home } = {}) {
      const folder = join(place.top, `colleague-${++lastId}`);
      place.git("clone", "-q", "--shared", "-b", tipIn(project, branch) ? branch : from, bares[project], folder);
      for (const [name, text] of Object.entries(files)) place.put(join(folder, name), text);
      place.git("-C", folder, "add", "-A");
      place.git("-C", folder, "commit", "-q", "--allow-empty", `--author=A colleague <${email}>`, "-m", `On ${branch}`);
      place.git("-C", folder, "push", "-q", "origin", `HEAD:refs/heads/${branch}`);
      return tipIn(project, branch);
    },

    addPull(pull) {
      const known = { number: 100 + forge.pulls.length, state: "open", by: "dev", source: home, base: "main" };
      return forge.pulls[forge.pulls.push({ ...known, title: "A change", body: "", branch: "", ...pull }) - 1];
    },
    /** A pull request's commit, which the forge also keeps under a ref of its own. It stops following once that has ended. */
    commitOf(pull, ref) {
      const tip = pull.branch && (pull.state === "open" || !pull.commit) && tipIn(pull.source, pull.branch);
      if (tip && tip !== pull.commit) forge.git("fetch", "-q", bares[pull.source], `+refs/heads/${pull.branch}:${ref}`);
      pull.commit = tip || pull.commit;
      return pull.commit ?? "";
    },
    addComment: (issue, body, by = "reviewer", more = {}) =>
      forge.comments[forge.comments.push({ issue, ...said(body, by), ...more }) - 1],
    addThread(pull, body, { by = "reviewer", ...more } = {}) {
      const first = said(body, by);
      forge.threads.push({ pull, path: "src/cart.js", line: 3, isResolved: false, said: [first], ...more });
      return first.id;
    },
    replies: () => [...forge.threads.flatMap((thread) => thread.said), ...forge.comments].map(({ body }) => body),

    /** A commit's checks as they are now. Each try at one is a job with an id of its own. */
    checksAt(commit) {
      const triesOf = (name) => jobs.filter((job) => job.commit === commit && job.name === name);
      return forge
        .ci(commit, (name) => Math.max(1, triesOf(name).length))
        .map((check) => {
          if (triesOf(check.name).length === 0) jobs.push({ id: ++lastId, commit, name: check.name, attempt: 1 });
          return Object.assign(triesOf(check.name).at(-1), check);
        });
    },
    runAgain: (job) => jobs.push({ ...job, id: ++lastId, attempt: job.attempt + 1 }),
  });
}
