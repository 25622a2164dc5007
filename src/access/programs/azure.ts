import type { Call } from "../call";
import { changesCloud, isRehearsal } from "./cloud";
import type { Table } from "./rules";

/** Azure DevOps's REST API, by resource. */
function invoke(call: Call): void {
  const options = call.options("--http-method --resource");
  const method = options.value("--http-method")?.toUpperCase() ?? "GET";
  const resource = options.value("--resource")?.toLowerCase() ?? "";
  if (method === "GET" || method === "HEAD" || resource === "wiql") return;
  const isDiscussion =
    (method === "POST" && resource === "pullrequests") || (method !== "DELETE" && /^pullrequestthread/.test(resource));
  const otherwise = /^pullrequest(s|reviewers)$/.test(resource) ? "merge" : "remote";
  call.with(method).does(isDiscussion ? "pull-request" : otherwise);
}

function az(outer: Call): void {
  const end = outer.args.findIndex((arg) => arg.startsWith("-"));
  const words = outer.args.slice(0, end < 0 ? undefined : end);
  const path = words.join(" ");
  const call = outer.with(path);
  const options = call.options("--method -m --status --auto-complete -f --file -d --destination --path --out-file");
  if (isRehearsal(call) || path === "" || path === "boards work-item create") return;
  call.write(
    /download/.test(path) ? options.values("-f --file -d --destination --path") : options.values("--out-file"),
  );
  if (path === "devops invoke") return invoke(call);
  if (path === "repos pr checkout") return call.git("history");
  if (path === "repos pr set-vote") return call.does("merge");
  if (/^repos pr (create|update|reviewer add|work-item add)$/.test(path))
    return call.does(
      options.has("--auto-complete") || /^(completed|abandoned)$/i.test(options.value("--status") ?? "")
        ? "merge"
        : "pull-request",
    );
  const changes =
    path === "rest" ? !/^(get|head)$/i.test(options.value("--method -m") ?? "get") : changesCloud(words.slice(-1));
  if (changes !== false || /^(acr build|.* get-credentials)$/.test(path)) call.does("remote");
}

export const AZURE: Table = { az };
