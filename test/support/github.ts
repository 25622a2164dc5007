import { forgeServer, PEOPLE, pageOf, replyWith } from "./forge";

const ORIGIN = "http://github.localhost";
const HOME = "acme/shop";
const WEB = `${ORIGIN}/${HOME}`;

export const refusal = (status, message, errors) =>
  Response.json(
    { message, errors, documentation_url: "https://docs.github.com/rest", status: `${status}` },
    { status },
  );
const notFound = () => refusal(404, "Not Found");
const created = (value) => Response.json(value, { status: 201 });

const userOf = (login) => ({ login, type: PEOPLE[login].isBot ? "Bot" : "User" });
const associationOf = (login) =>
  PEOPLE[login].mayWrite || (PEOPLE[login].isMember && !PEOPLE[login].isBot) ? "MEMBER" : "NONE";
const commentOf = ({ id, body, by }) => ({ id, body, user: userOf(by), author_association: associationOf(by) });

/**
 * A stand-in for GitHub's API, with a bare repository behind it. gh speaks plain HTTP to github.localhost, and the proxy
 * setting brings that to loopback.
 */
export function gitHub(place, issues = []) {
  const hub = forgeServer(place, HOME, answer);
  Object.assign(hub, {
    origin: ORIGIN,
    issues,
    reviews: [],
    reactions: [],
    pages: {},
    linkOf: (number) => `${WEB}/pull/${number}`,
  });
  hub.addReview = (pull, state, body, by = "reviewer") => hub.reviews.push({ pull, state, ...hub.said(body, by) });

  function shown(pull) {
    const { number, title, body, state, branch, base, source, by, isDraft = false } = pull;
    return {
      ...{ number, title, body, draft: isDraft, user: userOf(by) },
      state: state === "open" ? "open" : "closed",
      merged_at: state === "merged" ? "2026-01-01T00:00:00Z" : null,
      html_url: hub.linkOf(number),
      head: { ref: branch, sha: hub.commitOf(pull, `refs/pull/${number}/head`), repo: { full_name: source } },
      base: { ref: base },
    };
  }

  function threadsOf(number) {
    const nodeOf = ({ id, body, by }) => ({
      ...{ databaseId: id, fullDatabaseId: String(id), body, authorAssociation: associationOf(by) },
      author: { __typename: userOf(by).type, login: by },
    });
    const nodes = hub.threads
      .filter(({ pull }) => pull === number)
      .map(({ said, pull: _pull, ...thread }) => ({ ...thread, comments: { nodes: said.map(nodeOf) } }));
    return { data: { repository: { pullRequest: { reviewThreads: { pageInfo: { hasNextPage: false }, nodes } } } } };
  }

  function open({ head, head_repo: source = HOME, base, title, body, draft }) {
    const branch = head.split(":").at(-1);
    const isOpen = (pull) => pull.state === "open" && pull.branch === branch && pull.source === source;
    if (hub.pulls.some(isOpen))
      return refusal(422, "Validation Failed", [
        { resource: "PullRequest", code: "custom", message: `A pull request already exists for ${head}.` },
      ]);
    if (!hub.tip(branch, source))
      return refusal(422, "Validation Failed", [{ resource: "PullRequest", field: "head", code: "invalid" }]);
    return created(shown(hub.addPull({ branch, source, base, title, body, isDraft: draft })));
  }

  function onPulls({ method, body }, url, number, part) {
    if (!number && method === "POST") return open(body);
    if (!number) {
      const { head, state = "open" } = Object.fromEntries(url.searchParams);
      const isWanted = (pull) =>
        (state === "all" || pull.state === "open") && (!head || head === `${pull.source.split("/")[0]}:${pull.branch}`);
      return Response.json(pageOf(hub.pulls.filter(isWanted), url).map(shown));
    }
    const pull = hub.pulls.find((each) => each.number === number);
    const threads = hub.threads.filter((thread) => thread.pull === number);
    if (!pull) return notFound();
    if (!part)
      return Response.json({
        ...shown(Object.assign(pull, body)),
        maintainer_can_modify: pull.allowsEdits ?? false,
        mergeable: null,
        mergeable_state: pull.isStale ? "behind" : "unknown",
      });
    if (part === "comments")
      return Response.json(
        pageOf(
          threads.flatMap(({ said }) => said),
          url,
        ).map(commentOf),
      );
    if (part === "reviews" && method === "POST") return Response.json({ id: 1 });
    if (part === "reviews")
      return Response.json(
        pageOf(
          hub.reviews.filter((each) => each.pull === number),
          url,
        ).map((each) => ({ ...commentOf(each), state: each.state })),
      );
    const reply = hub.said(body.body, "dev");
    threads.find(({ said }) => part === `comments/${said[0].id}/replies`)?.said.push(reply);
    return created(commentOf(reply));
  }

  function listIssues(url) {
    const { labels, state = "open", since = "" } = Object.fromEntries(url.searchParams);
    const isWanted = (each) =>
      (state === "all" || each.state === state) &&
      each.updated_at >= since &&
      (!labels || each.labels.some(({ name }) => name === labels));
    return Response.json(pageOf(hub.issues.filter(isWanted), url));
  }

  function onIssues({ method, body }, url, number, part) {
    const found = hub.issues.find((each) => each.number === number);
    if (!number) return listIssues(url);
    if (!part) return found ? Response.json(found) : notFound();
    if (part === "assignees") return created({ assignees: [{ login: "Copilot" }] });
    if (part === "reactions") return created({ id: hub.reactions.push([number, body.content]), content: body.content });
    if (method === "GET")
      return Response.json(
        pageOf(
          hub.comments.filter((each) => each.issue === number),
          url,
        ).map(commentOf),
      );
    const comment = hub.addComment(number, body.body, "dev");
    return created({ ...commentOf(comment), html_url: `${WEB}/issues/${number}#issuecomment-${comment.id}` });
  }

  const runOf = ({ id, name, commit, state }) => ({
    ...{ id, name, head_sha: commit, status: state === "pending" ? "in_progress" : "completed" },
    conclusion: { passed: "success", failed: "failure" }[state] ?? null,
  });

  function onCommits(url, commit, part) {
    const checks = hub.checksAt(commit).filter(({ isForeign = false }) => isForeign === (part === "status"));
    const statusOf = ({ name, state, log }) => ({
      context: name,
      description: log,
      state: { passed: "success", failed: "failure" }[state] ?? state,
    });
    if (part === "status")
      return Response.json({ total_count: checks.length, statuses: pageOf(checks, url).map(statusOf) });
    const runs = pageOf(checks, url).map((check) => ({ ...runOf(check), app: { slug: "github-actions" } }));
    return Response.json({ total_count: checks.length, check_runs: runs });
  }

  function onJob(part) {
    const [, id, verb] = part.match(/^(\d+)(?:\/(\w+))?/);
    const job = hub.jobs.find((each) => each.id === Number(id));
    if (!job) return notFound();
    if (verb === "rerun") return hub.runAgain(job) && created({});
    hub.pages[`/logs/${id}`] = job.log ?? "";
    return verb === "logs"
      ? Response.redirect(`http://api.github.localhost/logs/${id}`, 302)
      : Response.json({ ...runOf(job), run_attempt: job.attempt });
  }

  function answer(request, url) {
    const { path, body } = request;
    if (path in hub.pages) return replyWith(hub.pages[path]);
    if (path === "/graphql") return Response.json(threadsOf(body.variables.number));
    if (path === "/user") return Response.json(userOf("dev"));
    const [, project, kind, id, part] = /^\/repos\/([^/]+\/[^/]+)(?:\/(\w+)(?:\/(\w+)(?:\/(.+))?)?)?$/.exec(path) ?? [];
    if (!hub.bares[project]) return notFound();
    const push = project === HOME ? hub.mayPush : project.startsWith("dev/");
    if (!kind)
      return Response.json({
        default_branch: "main",
        fork: project !== HOME,
        permissions: { admin: false, pull: true, push },
      });
    if (kind === "pulls") return onPulls(request, url, Number(id), part);
    if (kind === "issues") return onIssues(request, url, Number(id), part);
    if (kind === "commits") return onCommits(url, id, part);
    if (kind === "actions") return onJob(part);
    if (kind === "collaborators") return Response.json({ permission: PEOPLE[id].mayWrite ? "write" : "read" });
    const names = new Set(hub.issues.flatMap(({ labels }) => labels.map(({ name }) => name)));
    return kind === "labels" ? Response.json(pageOf([...names], url).map((name) => ({ name }))) : notFound();
  }

  const { addComment } = hub;
  hub.addComment = (number, ...rest) => {
    Object.assign(hub.issues.find((each) => each.number === number) ?? {}, { updated_at: new Date().toISOString() });
    return addComment(number, ...rest);
  };

  // Only gh gets the proxy: a host would send its model calls there too.
  place.standIn("gh", `HTTP_PROXY=http://127.0.0.1:${hub.port} GH_NO_UPDATE_NOTIFIER=1 exec '${Bun.which("gh")}' "$@"`);
  // With a login to github.com as well, gh asks there unless it is told the host.
  place.put(
    "~/.config/gh/hosts.yml",
    ["github.com", "github.localhost"].map((host) => `${host}:\n  user: dev\n  oauth_token: dummy-token\n`).join(""),
  );
  place.env.GH_TOKEN = "dummy-token";
  hub.addRemote("origin");
  return hub;
}

export const issue = (number, labels, more = {}) => ({
  number,
  title: `Issue ${number}`,
  body: "",
  state: "open",
  user: userOf("stranger"),
  updated_at: "2020-01-01T00:00:00Z",
  labels: labels.map((name) => ({ name })),
  ...more,
});
