import { atCleanUp } from "./world";

const replyWith = (page) => (typeof page === "string" ? new Response(page) : Response.json(page));

/** A stand-in for GitHub's API. gh speaks plain HTTP to github.localhost, and the proxy setting brings that to loopback. */
export function gitHub(place, issues = []) {
  const hub = { issues, comments: [], requests: [], faults: [], pages: {} };
  const threads = [true, false].map((isResolved, at) => ({
    isResolved,
    path: "src/cart.js",
    line: 3,
    comments: { nodes: [{ databaseId: 70 + at, body: "Why?" }] },
  }));

  function page(items, url) {
    const at = Number(url.searchParams.get("page") ?? 1);
    const size = Math.min(100, Number(url.searchParams.get("per_page") ?? 30));
    url.searchParams.set("page", at + 1);
    const headers =
      at * size < items.length
        ? { link: `<http://api.github.localhost/repositories/1/issues${url.search}>; rel="next"` }
        : {};
    return Response.json(items.slice((at - 1) * size, at * size), { headers });
  }

  function answer({ method, path, body }, url) {
    if (path in hub.pages) return replyWith(hub.pages[path]);
    if (path === "/graphql")
      return Response.json({
        data: { repository: { pullRequest: { reviewThreads: { pageInfo: { hasNextPage: false }, nodes: threads } } } },
      });
    const [, kind, number, part] = /^\/repos\/acme\/shop\/(issues|pulls)(?:\/(\d+)(?:\/(.+))?)?$/.exec(path) ?? [];
    const issue = Number(number);
    if (!kind) return Response.json({ message: "Not Found" }, { status: 404 });
    if (kind === "pulls") return Response.json({ id: 1, html_url: "pull/1" }, { status: 201 });
    if (!part) return number ? Response.json(hub.issues.find((each) => each.number === issue)) : page(hub.issues, url);
    if (part === "assignees") return Response.json({ assignees: [{ login: "Copilot" }] }, { status: 201 });
    if (method === "GET")
      return page(
        hub.comments.filter((comment) => comment.issue === issue),
        url,
      );
    return Response.json({ id: hub.comments.push({ issue, author_association: "MEMBER", ...body }) }, { status: 201 });
  }

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const url = new URL(request.url);
      const seen = { method: request.method, path: url.pathname, body: await request.json().catch(() => undefined) };
      hub.requests.push(seen);
      const fault = hub.faults[0]?.(seen, () => answer(seen, url));
      if (fault) hub.faults.shift();
      return fault || answer(seen, url);
    },
  });
  atCleanUp(() => server.stop(true));
  // Only gh gets the proxy: a host would send its model calls there too.
  place.standIn(
    "gh",
    `HTTP_PROXY=http://127.0.0.1:${server.port} GH_NO_UPDATE_NOTIFIER=1 exec '${Bun.which("gh")}' "$@"`,
  );
  // With a login to github.com as well, gh asks there unless it is told the host.
  place.put(
    "~/.config/gh/hosts.yml",
    ["github.com", "github.localhost"].map((host) => `${host}:\n  user: dev\n  oauth_token: dummy-token\n`).join(""),
  );
  place.env.GH_TOKEN = "dummy-token";
  place.git("remote", "add", "origin", "http://github.localhost/acme/shop.git");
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

/** A stand-in for GitLab's API, for the real glab. `pages` holds each reply by its path below the project. */
export function gitLab(place, pages) {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      if (request.headers.get("private-token") !== "dummy-token")
        return Response.json({ message: "401 Unauthorized" }, { status: 401 });
      const page = pages[new URL(request.url).pathname.replace("/api/v4/projects/acme%2Fteam%2Fshop/", "")];
      return page ? replyWith(page) : Response.json({ message: "404 Not Found" }, { status: 404 });
    },
  });
  atCleanUp(() => server.stop(true));
  const project = `http://127.0.0.1:${server.port}/acme/team/shop`;
  place.lend("glab");
  Object.assign(place.env, { GITLAB_TOKEN: "dummy-token", API_PROTOCOL: "http", GLAB_SEND_TELEMETRY: "false" });
  place.git("remote", "add", "origin", `${project}.git`);
  return project;
}
