import { forgeServer, PEOPLE, pageOf, replyWith } from "./forge";

const HOME = "acme/team/shop";

const refusal = (status, message) => Response.json({ message }, { status });
const notFound = () => refusal(404, "404 Not found");
const created = (value) => Response.json(value, { status: 201 });

const authorOf = (username) => ({ id: PEOPLE[username].id, username });
const noteOf = ({ id, body, by, isInternal = false }) => ({
  id,
  body,
  system: false,
  internal: isInternal,
  author: authorOf(by),
});
const STATUSES = { passed: "success", failed: "failed", pending: "running" };

/** A stand-in for GitLab's API, for the real glab. `pages` holds fixed replies by their path below the project. */
export function gitLab(place, pages = {}, subfolder = "") {
  const forge = forgeServer(place, HOME, answer);
  const origin = `http://127.0.0.1:${forge.port}${subfolder}`;
  const web = `${origin}/${HOME}`;
  const pipelines = [];
  Object.assign(forge, { origin, web, linkOf: (number) => `${web}/-/merge_requests/${number}` });
  const idOf = (project) => 4 + Object.keys(forge.bares).indexOf(project);

  function pipelineAt(sha) {
    const states = forge.checksAt(sha).map(({ state }) => state);
    if (!pipelines.includes(sha)) pipelines.push(sha);
    const status = STATUSES[["pending", "failed", "passed"].find((state) => states.includes(state))];
    return status ? { id: pipelines.indexOf(sha) + 1, project_id: idOf(HOME), sha, status } : null;
  }

  function shown(pull) {
    const { number, title, body, state, branch, base, source, by, allowsEdits = false } = pull;
    return {
      ...{ iid: number, title, description: body, author: authorOf(by), source_branch: branch, target_branch: base },
      ...{ source_project_id: idOf(source), target_project_id: idOf(HOME), allow_collaboration: allowsEdits },
      state: state === "open" ? "opened" : state,
      sha: forge.commitOf(pull, `refs/merge-requests/${number}/head`),
      detailed_merge_status: pull.isStale ? "need_rebase" : "unchecked",
      web_url: forge.linkOf(number),
    };
  }

  function open(source, { source_branch: branch, target_branch: base, title, description }) {
    const other = forge.pulls.find((pull) => pull.state === "open" && pull.branch === branch && pull.source === source);
    if (other)
      return refusal(409, [`Another open merge request already exists for this source branch: !${other.number}`]);
    return created(
      shown(forge.addPull({ branch, base, source, title, body: description, isDraft: title.startsWith("Draft:") })),
    );
  }

  function discussionsOf(number) {
    const onLine = ({ said, path, line, isResolved }) => ({
      id: `d${said[0].id}`,
      individual_note: false,
      notes: said.map((each) => ({
        ...noteOf(each),
        resolvable: true,
        resolved: isResolved,
        position: { new_path: path, new_line: line },
      })),
    });
    const alone = (comment) => ({ id: `d${comment.id}`, individual_note: true, notes: [noteOf(comment)] });
    return [
      ...forge.threads.filter(({ pull }) => pull === number).map(onLine),
      ...forge.comments.filter(({ issue }) => issue === number).map(alone),
    ];
  }

  function onRequests({ method, body }, url, project, number, part) {
    if (!number && method === "POST") return open(project, body);
    if (!number) {
      const { state = "all", source_branch: branch } = Object.fromEntries(url.searchParams);
      const isWanted = (pull) => (state === "all" || pull.state === "open") && (!branch || pull.branch === branch);
      return Response.json(pageOf(forge.pulls.filter(isWanted), url).map(shown));
    }
    const pull = forge.pulls.find((each) => each.number === number);
    if (!pull) return notFound();
    if (!part && method === "PUT") pull.body = body.description;
    if (!part) return Response.json({ ...shown(pull), head_pipeline: pipelineAt(pull.commit) });
    const discussions = discussionsOf(number);
    if (method === "GET")
      return Response.json(pageOf(part === "notes" ? discussions.flatMap(({ notes }) => notes) : discussions, url));
    if (part === "notes") return created(noteOf(forge.addComment(number, body.body, "dev")));
    const reply = forge.said(body.body, "dev");
    forge.threads.find(({ said }) => part === `discussions/d${said[0].id}/notes`).said.push(reply);
    return created(noteOf(reply));
  }

  const jobOf = ({ id, name, state, commit }) => ({
    id,
    name,
    status: STATUSES[state],
    allow_failure: false,
    pipeline: { id: pipelines.indexOf(commit) + 1 },
  });

  function onPipeline(url, id, part) {
    const latest = id === "latest" && pipelineAt(forge.tip(url.searchParams.get("ref")));
    if (id === "latest") return latest ? Response.json(latest) : refusal(403, "403 Forbidden");
    const commit = pipelines[id - 1];
    const jobs = url.searchParams.has("include_retried")
      ? forge.jobs.filter((job) => job.commit === commit)
      : forge.checksAt(commit);
    return Response.json(
      part === "jobs"
        ? pageOf(
            jobs.filter(({ isForeign }) => !isForeign),
            url,
          ).map(jobOf)
        : [],
    );
  }

  function onProject(project) {
    const role = (project === HOME ? forge.mayPush : project.startsWith("dev/")) ? 30 : 20;
    const parent = project === HOME ? undefined : { id: idOf(HOME) };
    const permissions = { project_access: { access_level: role }, group_access: null };
    return Response.json({
      id: idOf(project),
      path_with_namespace: project,
      default_branch: "main",
      forked_from_project: parent,
      permissions,
    });
  }

  function answer(request, url) {
    if (request.headers.get("private-token") !== "dummy-token") return refusal(401, "401 Unauthorized");
    if (request.body && request.headers.get("content-type") !== "application/json")
      return Response.json({ error: "The provided content-type is not supported." }, { status: 415 });
    if (request.path === `${subfolder}/api/v4/user`) return Response.json(authorOf("dev"));
    const [, name = "", path] = new RegExp(`^${subfolder}/api/v4/projects/([^/]+)/?(.*)`).exec(request.path) ?? [];
    const project = Object.keys(forge.bares).find(
      (each) => each === decodeURIComponent(name) || `${idOf(each)}` === name,
    );
    if (!project) return refusal(404, "404 Project Not Found");
    if (pages[path]) return replyWith(pages[path]);
    const [kind, id, ...rest] = path.split("/");
    const part = rest.join("/");
    if (!kind) return onProject(project);
    if (kind === "merge_requests") return onRequests(request, url, project, Number(id), part);
    if (kind === "pipelines") return onPipeline(url, id, part);
    if (kind === "repository")
      return Response.json(
        forge.checksAt(rest[0]).map(({ name, state, log }) => ({ name, status: STATUSES[state], description: log })),
      );
    const person = kind === "members" && Object.values(PEOPLE).find((each) => each.id === Number(part));
    if (person?.mayWrite || person?.isMember)
      return Response.json({ id: person.id, access_level: person.mayWrite ? 30 : 20 });
    const job = kind === "jobs" && forge.jobs.find((each) => each.id === Number(id));
    if (!job) return notFound();
    return part === "retry" ? forge.runAgain(job) && created(jobOf(job)) : new Response(job.log);
  }

  place.lend("glab");
  Object.assign(place.env, { GITLAB_TOKEN: "dummy-token", API_PROTOCOL: "http", GLAB_SEND_TELEMETRY: "false" });
  forge.addRemote("origin");
  return forge;
}
