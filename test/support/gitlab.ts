import { forgeServer, pageOf, replyWith } from "./forge";

const PATH = "acme/team/shop";
const ID = 4;

/** A stand-in for GitLab's API, for the real glab. `pages` holds fixed replies by their path below the project. */
export function gitLab(place, pages = {}) {
  const forge = forgeServer(place, answer);
  const web = `http://127.0.0.1:${forge.port}/${PATH}`;
  const discussions = [];
  let failedAt = null;
  let lastId = 70;
  const note = (body, more) => ({ id: ++lastId, body, system: false, ...more });
  const discuss = (first, isAlone) =>
    discussions.push({ id: `d${first.id}`, individual_note: isAlone, notes: [first] });

  Object.assign(forge, {
    web,
    pulls: [],
    addComment: (_pull, body) => discuss(note(body), true),
    addThread: (_pull, body) =>
      discuss(
        note(body, { resolvable: true, resolved: false, position: { new_path: "src/cart.js", new_line: 3 } }),
        false,
      ),
    failCheck(_pull, log) {
      failedAt = shown(forge.pulls[0]).sha;
      Object.assign(pages, { "pipelines/8/jobs": [{ id: 9, name: "test", status: "failed" }], "jobs/9/trace": log });
    },
    replies: () => discussions.flatMap(({ notes }) => notes.map(({ body }) => body)),
  });

  function shown({ number, body, ...request }) {
    const sha = forge.tipOf(request.source_branch, `refs/merge-requests/${number}/head`);
    const pipeline = { id: 8, project_id: ID, status: sha === failedAt ? "failed" : "running" };
    const known = { iid: number, description: body, state: "opened", source_project_id: ID, head_pipeline: pipeline };
    return { ...request, ...known, sha, web_url: `${web}/-/merge_requests/${number}` };
  }

  function onRequests({ method, body }, url, number, part) {
    const request = forge.pulls.find((each) => each.number === number);
    if (!number && method === "GET") return pageOf(forge.pulls.map(shown), url);
    if (!number) {
      const { description, ...rest } = body;
      forge.pulls.push({ number: 100 + forge.pulls.length, body: description, ...rest });
      return shown(forge.pulls.at(-1));
    }
    if (!part && method === "PUT") request.body = body.description;
    if (!part) return shown(request);
    if (method === "GET") return pageOf(discussions, url);
    if (part === "notes") forge.addComment(number, body.body);
    else discussions.find(({ id }) => part === `discussions/${id}/notes`).notes.push(note(body.body));
    return { id: lastId };
  }

  function answer(request, url) {
    if (request.headers.get("private-token") !== "dummy-token")
      return Response.json({ message: "401 Unauthorized" }, { status: 401 });
    if (request.body && request.headers.get("content-type") !== "application/json")
      return Response.json({ error: "The provided content-type is not supported." }, { status: 415 });
    const path = request.path.replace(new RegExp(`^/api/v4/projects/(${encodeURIComponent(PATH)}|${ID})/?`), "");
    if (path === "") return Response.json({ id: ID, path_with_namespace: PATH, default_branch: "main" });
    const [isRequest, number, part] = /^merge_requests(?:\/(\d+)(?:\/(.+))?)?$/.exec(path) ?? [];
    if (isRequest) return Response.json(onRequests(request, url, Number(number), part));
    return pages[path] ? replyWith(pages[path]) : Response.json({ message: "404 Not Found" }, { status: 404 });
  }

  place.lend("glab");
  Object.assign(place.env, { GITLAB_TOKEN: "dummy-token", API_PROTOCOL: "http", GLAB_SEND_TELEMETRY: "false" });
  forge.addRemote("origin", web);
  return forge;
}
