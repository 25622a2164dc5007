import { forgeServer, pageOf, replyWith } from "./forge";

const PERSON = { user: { login: "reviewer", type: "User" }, author_association: "MEMBER" };
const WEB = "http://github.localhost/acme/shop";
const notFound = () => Response.json({ message: "Not Found" }, { status: 404 });
const created = (value) => Response.json(value, { status: 201 });

/**
 * A stand-in for GitHub's API, with a bare repository behind it. gh speaks plain HTTP to github.localhost, and the proxy
 * setting brings that to loopback.
 */
export function gitHub(place, issues = []) {
  const hub = forgeServer(place, answer);
  Object.assign(hub, { issues, comments: [], pulls: [], threads: [], checks: [], pages: {} });
  let lastId = 70;

  hub.addPull = (pull) => hub.pulls.push({ number: 100 + hub.pulls.length, state: "open", head: "", ...pull });
  hub.addComment = (issue, body) => hub.comments.push({ id: ++lastId, issue, body, ...PERSON });
  hub.addThread = (pull, body, more) => {
    hub.threads.push({ pull, path: "src/cart.js", line: 3, isResolved: false, said: [[++lastId, body]], ...more });
    return lastId;
  };
  hub.failCheck = (pull, log) => {
    hub.checks.push({ id: 9, head_sha: shown(hub.pulls.find(({ number }) => number === pull)).head.sha });
    hub.pages["/repos/acme/shop/actions/jobs/9/logs"] = log;
  };
  hub.replies = () => [
    ...hub.threads.flatMap(({ said }) => said.map(([, body]) => body)),
    ...hub.comments.map(({ body }) => body),
  ];

  function shown({ head, base, head_repo: source = "acme/shop", ...pull }) {
    const ref = head.split(":").at(-1);
    const sha = hub.tipOf(ref, `refs/pull/${pull.number}/head`);
    return {
      ...pull,
      html_url: `${WEB}/pull/${pull.number}`,
      head: { ref, sha, repo: { full_name: source } },
      base: { ref: base },
    };
  }

  function threadsOf(number) {
    const nodes = hub.threads
      .filter(({ pull }) => pull === number)
      .map(({ said, pull: _pull, ...thread }) => ({
        ...thread,
        comments: { nodes: said.map(([id, body]) => ({ databaseId: id, fullDatabaseId: String(id), body })) },
      }));
    return { data: { repository: { pullRequest: { reviewThreads: { pageInfo: { hasNextPage: false }, nodes } } } } };
  }

  function onPulls({ method, body }, url, number, part) {
    const pull = hub.pulls.find((each) => each.number === number);
    if (!number && method === "GET") {
      const head = url.searchParams.get("head")?.split(":")[1];
      return Response.json(
        pageOf(
          hub.pulls.map(shown).filter((each) => !head || each.head.ref === head),
          url,
        ),
      );
    }
    if (!number && hub.pulls.some(({ head }) => head === body.head))
      return Response.json({ message: "Validation Failed" }, { status: 422 });
    if (!number) return created(shown(hub.pulls[hub.addPull(body) - 1]));
    if (!pull) return notFound();
    if (!part) return Response.json(shown(Object.assign(pull, body)));
    if (part === "reviews") return Response.json(method === "GET" ? [] : { id: 1 });
    hub.threads.find(({ said }) => part === `comments/${said[0][0]}/replies`)?.said.push([++lastId, body.body]);
    return created({ id: lastId });
  }

  function onIssues({ method, body }, url, issue, part) {
    if (!issue) return Response.json(pageOf(hub.issues, url));
    if (!part) return Response.json(hub.issues.find((each) => each.number === issue));
    if (part === "assignees") return created({ assignees: [{ login: "Copilot" }] });
    if (method === "GET")
      return Response.json(
        pageOf(
          hub.comments.filter((each) => each.issue === issue),
          url,
        ),
      );
    hub.addComment(issue, body.body);
    return created({ id: lastId, html_url: `${WEB}/issues/${issue}#issuecomment-${lastId}` });
  }

  function answer(request, url) {
    const { path, body } = request;
    if (path in hub.pages) return replyWith(hub.pages[path]);
    if (path === "/graphql") return Response.json(threadsOf(body.variables.number));
    if (path === "/repos/acme/shop") return Response.json({ default_branch: "main" });
    const [, kind, id, part] = /^\/repos\/acme\/shop\/(issues|pulls|commits)(?:\/(\w+)(?:\/(.+))?)?$/.exec(path) ?? [];
    if (kind === "pulls") return onPulls(request, url, Number(id), part);
    if (kind === "issues") return onIssues(request, url, Number(id), part);
    if (part !== "check-runs") return notFound();
    const failed = { name: "test", status: "completed", conclusion: "failure", app: { slug: "github-actions" } };
    const runs = hub.checks.filter((each) => each.head_sha === id).map((each) => ({ ...failed, ...each }));
    return Response.json({ total_count: runs.length, check_runs: runs });
  }

  // Only gh gets the proxy: a host would send its model calls there too.
  place.standIn("gh", `HTTP_PROXY=http://127.0.0.1:${hub.port} GH_NO_UPDATE_NOTIFIER=1 exec '${Bun.which("gh")}' "$@"`);
  // With a login to github.com as well, gh asks there unless it is told the host.
  place.put(
    "~/.config/gh/hosts.yml",
    ["github.com", "github.localhost"].map((host) => `${host}:\n  user: dev\n  oauth_token: dummy-token\n`).join(""),
  );
  place.env.GH_TOKEN = "dummy-token";
  hub.addRemote("origin", WEB);
  return hub;
}

export const issue = (number, labels, more = {}) => ({
  number,
  title: `Issue ${number}`,
  body: "",
  state: "open",
  labels: labels.map((name) => ({ name })),
  ...more,
});
