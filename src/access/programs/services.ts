import type { Call, Rule } from "../call";
import { changesData } from "../code/sql";
import { does, family, isOneOf, runs, type Table, tool, writesHere } from "./rules";
import { wrapper } from "./wrappers";

const system = does("system");
const remote = does("remote");

function sqlite(call: Call): void {
  call.does("run");
  const options = call.options({ whole: true, valued: "-cmd -separator -init -nullvalue -c" });
  const [database = ":memory:", ...statements] = options.operands;
  const script = [...options.values("-cmd -c"), ...statements, call.stdin ?? ""].join(";\n");
  for (const [, file] of script.matchAll(/^\.(?:output|once|backup|save)\s+['"]?([^\s;'"]+)/gm))
    if (file !== "stdout") call.write(file);
  const changes = changesData(script) || /^\.(import|restore|read)\b/m.test(script);
  if (changes && database !== ":memory:" && !options.has("-readonly --readonly")) call.write(database);
}

const databaseClient =
  (statement: string): Rule =>
  (call) => {
    const options = call.options({ valued: `${statement} -o --output -U -u -d -h` });
    call.write(options.values("-o --output"));
    call.does(changesData([...options.values(statement), call.stdin ?? ""].join(";")) ? "system" : "run");
  };

const CONTAINER_CHANGES = "rm rmi prune kill stop down restart create tag commit";
const containers: Rule = family(
  {
    [CONTAINER_CHANGES]: system,
    "push login": remote,
    "compose container image volume network system builder": (call) => containers(call),
    cp: (call) => (call.args.at(-1)?.includes(":") ? system(call) : call.write(call.args.at(-1))),
    "save export": tool({ outputs: "-o --output" }),
  },
  { valued: "-f --file -p --project-name --profile --env-file --context -H" },
);

const CLOUD_CHANGE =
  /^(create|delete|update|put|set|add|remove|deploy|destroy|start|stop|restart|terminate|attach|detach|modify|invoke|send|publish|run|rm|mv|cp|sync|mb|rb)(-|$)/;

export const SERVICES: Table = {
  "sqlite3 duckdb": sqlite,
  psql: databaseClient("-c --command"),
  "mysql mariadb sqlcmd": databaseClient("-e --execute -Q"),
  "pg_dump mysqldump": tool({ outputs: "-f --file -r --result-file" }),
  "dropdb createdb pg_restore reboot shutdown mkfs useradd userdel passwd iptables umount": system,
  "redis-cli": (call) => {
    const [verb = ""] = call.options({ valued: "-h -p -n -a -u" }).operands;
    call.does(
      /^(flush|del|unlink|[hm]?set|hdel|[lr]push|[lrs]pop|[sz]add|[sz]rem|incr|decr|expire|rename|shutdown)/i.test(verb)
        ? "system"
        : "run",
    );
  },
  "mongo mongosh": (call) =>
    call.does(
      /\.(insert|update|delete|drop|remove|replace|create)\w*\(/.test(`${call.args} ${call.stdin}`) ? "system" : "run",
    ),
  "docker podman docker-compose": containers,
  "kubectl oc helm": family(
    {
      "apply create delete edit patch replace scale set label annotate drain cordon taint expose run install upgrade uninstall rollback cp":
        remote,
      rollout: family({ "status history": runs }, { otherwise: remote }),
    },
    { valued: "-n --namespace --context --kubeconfig", dryRun: "--dry-run" },
  ),
  "terraform tofu": family(
    {
      fmt: (call) => (call.args.some((arg) => /^--?(check|write=false)$/.test(arg)) ? runs(call) : writesHere(call)),
      init: writesHere,
      "apply destroy import taint untaint": remote,
      state: family({ "rm mv push": remote }),
      plan: tool({ whole: true, outputs: "-out" }),
    },
    { whole: true, folder: "-chdir" },
  ),
  "aws gcloud gsutil vercel netlify fly flyctl heroku firebase wrangler serverless pulumi": (call) =>
    call.does(
      call
        .options()
        .operands.slice(0, 4)
        .some((operand) => CLOUD_CHANGE.test(operand) && operand !== "run")
        ? "remote"
        : "run",
    ),
  "systemctl service launchctl": (call) =>
    call.does(
      call.args.some((arg) => isOneOf(arg, "start stop restart reload enable disable mask load unload"))
        ? "system"
        : "run",
    ),
  crontab: (call) => call.does(call.args.includes("-l") ? "run" : "system"),
  perf: family({ "stat record": wrapper({ valued: "-e -r -F", outputs: "-o" }) }),
  // Another agent would work outside this one's guard.
  "claude copilot codex": (call) =>
    call.does(call.args.every((arg) => /^--(version|help)$/.test(arg)) ? "run" : "unreadable"),
};
