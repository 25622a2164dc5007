import { words } from "../../core/values";
import type { Call, Rule } from "../call";
import { family, isOneOf, runs, type Table, tool, when, writesHere } from "./rules";
import { runTask } from "./scripts";

// Cloud tools have thousands of subcommands, and name them alike. The first word that is a known verb decides.

const READS = new Set(
  words(`get list ls ll show describe status logs log tail view read info inspect diff plan preview validate version help whoami query search scan lookup head cat stat du
  history events top check lint synth template render print output wait download export filter test simulate estimate what-if exists doctor dev serve local emulators
  build package select presign url open watch verify explain graph dump pull batch-get lsf lsl lsd size tree about`),
);
const CHANGES = new Set(
  words(`create delete destroy remove rm rmdir rb mb update put set unset add deploy redeploy publish unpublish release promote rollback undo apply up down push upload import sync
  start stop restart reboot resume suspend pause terminate kill scale resize attach detach modify patch edit replace invoke send submit run exec execute launch bootstrap provision
  enable disable reset restore rotate purge prune swap move mv cp copy write seed cancel approve grant revoke register deregister associate disassociate tag untag alias ssh
  install uninstall upgrade reconcile migrate refresh repair trigger retry gh-deploy yank on off put-bulk clone fork`),
);
const REHEARSAL =
  /^(--?(dry-?run|dryrun|help|version|what-if|check|syntax-check|list-(tasks|hosts|tags)|preview(-only)?|validate-only|snapshot|skip[-=]publish|noop|generate-cli-skeleton|no-execute-changeset)(=(?!false|none).*)?|-h)$/;
const VALUED = `--profile --region --output -o --query --endpoint-url --project --account --zone --format -g --resource-group -n --name -a --app -s --stack --stage -e --env --environment
  -c --config --token -t --scope --cwd --subscription --filter --limit --exclude --include --namespace --context`;

export const isRehearsal = (call: Call): boolean => call.has(REHEARSAL) || call.args.at(-1) === "help";

/** Undefined when no word is a verb that we know. */
export function changesCloud(given: string[]): boolean | undefined {
  // `deploy list` is about deployments, and makes none.
  if (given.some((word, at) => word === "deploy" && isOneOf(given[at + 1] ?? "", "list ls status logs"))) return false;
  for (const word of given.flatMap((operand) => operand.split(":"))) {
    const verb = [word, word.split("-")[0] ?? "", word.split("-").at(-1) ?? ""].find(
      (each) => READS.has(each) || CHANGES.has(each),
    );
    if (verb) return CHANGES.has(verb);
  }
  return undefined;
}

const isRemotePath = (path: string): boolean => /^[\w-]{2,}:/.test(path);

/** A copy whose destination is here is a download, and is judged as a write. */
function copies(call: Call, verb: string, paths: string[]): boolean {
  const destination = paths.at(-1) ?? "";
  if (!isOneOf(verb, "cp sync rsync copy copyto") || paths.length < 2 || isRemotePath(destination)) return false;
  call.does("run");
  const deletes = call.has(/^(--delete|-d$)/) || (verb === "sync" && call.name === "rclone");
  call.write(destination, deletes ? "remove" : "file");
  return true;
}

interface Cloud {
  /** What a command with no known verb does. */
  unknown?: "remote" | "run";
  /** First words that name a service and are no verb, such as gcloud's `run`. */
  services?: string;
}

const cloud =
  ({ unknown = "run", services = "" }: Cloud = {}): Rule =>
  (call) => {
    const all = call.options(VALUED).operands.filter((word, at) => at > 0 || !isOneOf(word, "alpha beta"));
    const operands = all.slice(Number(isOneOf(all[0], services)));
    const at = operands.findIndex((word) => changesCloud([word]) !== undefined);
    if (isRehearsal(call)) return runs(call);
    if (at >= 0 && copies(call, operands[at] ?? "", operands.slice(at + 1))) return;
    const changes = changesCloud(operands.slice(0, 5)) ?? (unknown === "remote" && operands.length > 0);
    call.with(all.slice(0, at + 2 - Number(all.length === operands.length)).join(" ")).does(changes ? "remote" : "run");
  };

const AWS_READS =
  /^(get|list|describe|head|ls$|scan|query|search|lookup|select|filter|tail|wait|batch-get|validate|simulate|estimate|presign|start-query$|start-live-tail|receive-message$|test-|check-|preview|generate-db-auth|decode|download)/;

function aws(call: Call): void {
  const options = call.options(`${VALUED} --bucket --key`);
  const [service = "", operation = "help", ...rest] = options.operands;
  if (isRehearsal(call) || operation === "help") return call.does("run");
  if (service === "s3" && copies(call, operation, rest)) return;
  if (operation === "get-object") call.write(rest.at(-1));
  const change = service === "configure" ? "machine" : "remote";
  call.with(`${service} ${operation}`).does(AWS_READS.test(operation) ? "run" : change);
}

/** With no subcommand, or only a folder, it deploys. */
const deploysBare =
  (harmless: string): Rule =>
  (call) => {
    const { operands } = call.options(VALUED);
    const changes = changesCloud(operands) ?? !(isOneOf(operands[0], harmless) || call.has("-v"));
    call.does(changes && !isRehearsal(call) ? "remote" : "run");
  };

const ships: Rule = (call) => call.does(isRehearsal(call) ? "run" : "remote");

const terraform: Rule = family(
  {
    fmt: when(/^--?(check|write=false)$/, runs, writesHere),
    init: writesHere,
    "apply destroy import taint untaint refresh force-unlock": ships,
    state: family({ "rm mv push replace-provider": ships }),
    workspace: family({ "new delete": ships }),
    plan: tool({ whole: true, outputs: "-out" }),
    "run-all run": (call) => terraform(call),
  },
  { whole: true, folder: "-chdir" },
);

const supabase: Rule = (call) => {
  const [noun = "", verb = ""] = call.options().operands;
  if (isRehearsal(call) || isOneOf(noun, "start status gen test")) return runs(call);
  if (noun === "stop") return call.does(call.args.includes("--no-backup") ? "destroy" : "run");
  if (noun === "migration" || (noun === "db" && verb !== "push")) return runTask(call, `db:${verb}`, call.args);
  return cloud()(call);
};

export const CLOUD: Table = {
  aws,
  gcloud: cloud({ unknown: "remote", services: "run deploy builds app functions container compute" }),
  "gsutil bq azcopy s3cmd doctl eksctl oci ibmcloud linode-cli hcloud scw": cloud({ unknown: "remote" }),
  "rclone mc b2": cloud(),
  "fly flyctl heroku firebase serverless sls pulumi cdk cdktf sam sst eb amplify azd func railway render kamal cap dokku argocd":
    cloud(),
  "flux skaffold helmfile kn istioctl nomad vault consul stripe eas convex neonctl pscale turso zappa chalice mkdocs docusaurus mike skopeo crane oras":
    cloud(),
  "expo netlify ntl wrangler": (call) =>
    isOneOf(call.args[0], "dev start install export run:ios run:android") ? runs(call) : cloud()(call),
  supabase,
  "vercel vc now": deploysBare("env domains dns certs teams project projects secrets login link init bisect"),
  "surge gh-pages semantic-release np release-it ansible-playbook fastlane": ships,
  "goreleaser packer vsce ovsx jsr flit maturin web-ext": (call) => {
    const verb = call.args[0] ?? (call.name === "goreleaser" ? "release" : "");
    const buildsImage = call.name === "packer" && verb === "build";
    return buildsImage || isOneOf(verb, "release publish upload sign unpublish") ? ships(call) : runs(call);
  },
  ansible: (call) =>
    / -m ?(ping|setup|debug)\b|--list-hosts/.test(` ${call.args.join(" ")}`) ? runs(call) : ships(call),
  "terraform tofu terragrunt": terraform,
};
