import type { Call, Rule } from "../call";
import { type Action, UNKNOWN } from "../effects";
import { does, family, reads, remote, type Table, when, writesTo } from "./rules";

const READ_VERBS =
  "(none) list ls view status diff checks watch get show check verify field-list item-list trace lint issues approvers search logs ports config compile events members verify-asset trusted-root";

/** A noun such as `gh issue`: the usual verbs read, and any that is not listed changes the remote. */
const noun = (verbs: Table = {}): Rule =>
  family({ ...verbs, [READ_VERBS]: reads }, { valued: "-R --repo", otherwise: remote });

const download = writesTo("-D --dir -O --output", ".");

const ENDPOINTS: [pattern: RegExp, action: Action | undefined][] = [
  [/^POST .*repos\/[^/]+\/[^/]+\/issues$/, undefined],
  [/^POST \/?markdown/, undefined],
  [/^POST .*projects\/[^/]+\/issues$/, undefined],
  [/\/(merges?|merge-upstream|approve)$/, "merge"],
  [/^(POST|PUT) .*\/merge_requests(\/[^/]+(\/(draft_notes|notes|discussions)(\/.*)?)?)?$/, "pull-request"],
  [/^(POST|PATCH|PUT) .*\/(pulls(\/|$)|issues\/([^/]+\/comments|comments\/[^/]+)$)/, "pull-request"],
];

const MUTATIONS: [pattern: RegExp, action: Action | undefined][] = [
  [/^createIssue$/, undefined],
  [/merge/i, "merge"],
  [/^(?!delete|close).*(PullRequest|ReviewThread)|^addComment$/, "pull-request"],
];

/** A field, or one of GitLab's quick actions, that ends a review. */
const ENDS_REVIEW =
  /\b(event["']?\s*[:=]\s*["']?APPROVE|state(_event)?["']?\s*[:=]\s*["']?closed?\b|merge_when_pipeline|auto_merge)|(^|=)\/(merge|approve|close)\b/im;

function discusses(call: Call): void {
  const isAutomatic = call.has("--auto-merge --auto --merge-when-pipeline-succeeds");
  const hasQuickAction =
    call.name.startsWith("glab") &&
    [...call.args, call.stdin ?? ""].some((text) => /^\/(merge|approve|close)\b/m.test(text));
  call.does(isAutomatic || hasQuickAction ? "merge" : "pull-request");
}

function classify(call: Call, subject: string, table: typeof ENDPOINTS): void {
  const row = table.find(([pattern]) => pattern.test(subject));
  const action = row ? row[1] : "remote";
  const fields = [
    ...call.args.filter((arg) => !/^(body|description|title)=[^/]/.test(arg)),
    call.has(/^body=@/) ? "" : (call.stdin ?? ""),
  ];
  if (action)
    call.does(action === "pull-request" && fields.some((field) => ENDS_REVIEW.test(field)) ? "merge" : action);
}

function api(call: Call): void {
  const sending = "-f -F --field --raw-field --input";
  const options = call.options(
    `${sending} -X --method -H --header -q --jq -t --template -p --preview --hostname --cache`,
  );
  const [endpoint = ""] = options.operands;
  if (endpoint === "graphql") {
    const field = options.values(sending).find((each) => each.startsWith("query="));
    const given = field?.slice("query=".length) ?? "@";
    const query = (given.startsWith("@") ? (call.stdin ?? UNKNOWN) : given).replace(/"(?:\\.|[^"\\])*"/g, "");
    if (query.trim().startsWith(UNKNOWN)) return call.does("unreadable");
    if (!/(^|\})\s*mutation\b/.test(query)) return;
    const mutations = [...query.matchAll(/\b(\w+)\s*\(\s*input\b/g)].map((match) => match[1] ?? "");
    for (const mutation of mutations.length > 0 ? mutations : [""]) classify(call.with(mutation), mutation, MUTATIONS);
    return;
  }
  const method = options.value("-X --method")?.toUpperCase() ?? (options.has(sending) ? "POST" : "GET");
  if (method !== "GET" && method !== "HEAD")
    classify(call.with(method), `${method} ${endpoint.split("?")[0]}`, ENDPOINTS);
}

const gh = family(
  {
    "(none) search status browse help version completion licenses check-update changelog": reads,
    api,
    issue: noun({ "create new": reads }),
    "pr mr": noun({
      "create new edit update comment note ready": discusses,
      review: (call) => call.does(call.options("-b --body").has("-a --approve") ? "merge" : "pull-request"),
      "merge accept approve close": does("merge"),
      "checkout co": (call) => call.git(call.has("-f --force") ? "discard" : "history"),
    }),
    "repo gist": noun({
      clone: (call) => {
        const [, folder] = call.options({ ordered: true }).operands.filter((arg) => !arg.startsWith("-"));
        call.write(folder ?? `./${UNKNOWN}`, "folder");
      },
      "gitignore license contributors": reads,
      "set-default": when("-v --view", reads, remote),
      archive: (call) => (call.name.startsWith("glab") ? download(call) : remote(call)),
      "deploy-key autolink": noun(),
    }),
    "run release attestation ci pipe pipeline job": noun({ "download artifact": download }),
    "workflow label secret variable cache project ruleset rs org codespace cs extension ext alias config": noun(),
    "auth ssh-key gpg-key snippet incident schedule milestone iteration user deploy-key securefile token runner stack agent-task discussion":
      noun(),
  },
  { valued: "-R --repo", otherwise: remote },
);

export const FORGES: Table = {
  "gh glab": gh,
};
