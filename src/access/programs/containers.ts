import type { Call, Rule } from "../call";
import { type Effect, UNKNOWN } from "../effects";
import { does, family, isOneOf, remote, runs, type Table, tool, when } from "./rules";

const TEMP = /^\/(tmp|var\/tmp|dev)\//;

/** Follows a command that runs somewhere else, and says what each of its effects means here. */
export function elsewhere(call: Call, follow: () => void, meaning: (effect: Effect) => Effect): void {
  const { effects } = call.site.analysis;
  const from = effects.length;
  follow();
  const isTemp = (effect: Effect): boolean => effect.kind === "write" && TEMP.test(effect.path);
  effects.push(
    ...effects
      .splice(from)
      .filter((effect) => !isTemp(effect))
      .map(meaning),
  );
  call.does("run");
}

/** On a server, all but reading is a change to that server. */
export const onServer = (call: Call, follow: () => void): void =>
  elsewhere(call, follow, (effect) =>
    effect.kind === "action" && effect.action === "run" ? effect : { kind: "action", by: effect.by, action: "remote" },
  );

/** A container often has the checkout mounted as its working folder, and a volume anywhere else. */
function inContainer(call: Call, argv: string[], isFresh: boolean): void {
  const { cwd } = call.site;
  const isThrownAway = isFresh && !call.has(/^(-v|--volume|--mount)/);
  elsewhere(
    call,
    () => call.exec(argv),
    (effect) => {
      const { by } = effect;
      if (effect.kind === "action")
        return effect.action === "install" || (isThrownAway && effect.action === "kill")
          ? { ...effect, action: "run" }
          : effect;
      if (isThrownAway) return { kind: "action", by, action: "run" };
      if (effect.kind !== "write" || `${effect.path}/`.startsWith(`${cwd}/`) || effect.path === UNKNOWN) return effect;
      return { kind: "action", by, action: effect.how === "remove" ? "destroy" : "system" };
    },
  );
}

const RUN_OPTIONS = `-e --env --env-file -u --user -w --workdir -v --volume --volumes-from --mount -p --publish --name --network --net --entrypoint --platform -l --label
  -m --memory --cpus --add-host -h --hostname --index --cap-add --device --gpus --pull --restart --shm-size --tmpfs --ulimit --security-opt --link`;

const runsInside: Rule = (call) => {
  const options = call.options({ valued: RUN_OPTIONS, ordered: true });
  inContainer(
    call,
    [...options.values("--entrypoint").filter(Boolean), ...options.operands.slice(1)],
    /^(docker|podman|nerdctl)( container)? run$/.test(call.name),
  );
};

/** Removing or ending all that a listing prints reaches the user's own containers. */
const byName =
  (sweeping: "destroy" | "kill", otherwise: Rule): Rule =>
  (call) =>
    call.args.some((arg) => arg.includes(UNKNOWN) || /^(-a|--all)$/.test(arg)) ? call.does(sweeping) : otherwise(call);

const withVolumes =
  (otherwise: Rule): Rule =>
  (call) =>
    call.options("-t").has("-v --volumes") ? call.does("destroy") : otherwise(call);

const system = does("system");
const SYNTAX = { valued: "-f --file -p --project-name --project-directory --profile --env-file --context -H" };

const compose = family(
  {
    "exec run": runsInside,
    "down rm": withVolumes(runs),
    up: when("-V --renew-anon-volumes", does("destroy")),
    "push publish": remote,
    cp: (call) => copy(call),
  },
  { ...SYNTAX, dryRun: "--help" },
);

const copy: Rule = (call) => (call.args.at(-1)?.includes(":") ? system(call) : call.write(call.args.at(-1)));

const containers: Rule = family(
  {
    "exec run": runsInside,
    rm: withVolumes(byName("destroy", system)),
    "kill stop restart": byName("kill", system),
    "rmi create tag commit": system,
    "prune reset": (call) => call.does(/ (image|builder|buildx|network) /.test(call.name) ? "system" : "destroy"),
    "push login": remote,
    "build bake": when(/^--push$|push=true|type=registry/, remote),
    volume: family({ "rm remove prune": does("destroy"), create: system }),
    "stack service swarm": family({ "ls ps logs inspect services config": runs }, { otherwise: remote }),
    machine: family({ "rm reset": does("destroy") }),
    compose,
    "container image network system builder buildx manifest": (call) => containers(call),
    cp: copy,
    "save export": tool({ outputs: "-o --output" }),
  },
  SYNTAX,
);

const KUBERNETES = { valued: "-n --namespace --context --kube-context --kubeconfig -c --container", dryRun: "--help" };
const changesCluster = when(/^--dry-run(=(client|server|true))?$/, runs, remote);

const machineTool: Rule = (call) => {
  const words = call.options().operands.slice(0, 2);
  const destroys = words.some((word) =>
    /^(delete|destroy|purge|factory-reset|import-db|db-import|restore)$/.test(word),
  );
  call.does(destroys ? "destroy" : "run");
};

const PASSED_ON =
  "artisan art php composer console npm npx yarn pnpm node bun mysql mariadb psql redis-cli wp pint phpunit pest";
const CARRIES_COMMAND = "exec run bin . ssh";

/** A development environment. Most of its subcommands are the project's own programs, run in its container. */
const environmentTool: Rule = (call) => {
  const syntax = { ordered: true, valued: "-s --service -d --dir -u --user -c --command" };
  const [verb = "", ...rest] = call.options(syntax).operands;
  if (call.name === "sail" && verb === "down") return void call.exec(["docker", "compose", verb, ...rest]);
  machineTool(call);
  if (isOneOf(verb, PASSED_ON)) return void call.exec([verb === "art" ? "artisan" : verb, ...rest]);
  if (!isOneOf(verb, CARRIES_COMMAND)) return;
  const inner = call.with(verb, rest).options(syntax);
  const line = inner.value("-c --command") ?? (inner.operands.length === 1 ? inner.operands[0] : undefined);
  if (line) call.shell(line);
  else call.exec(inner.operands);
};

export const CONTAINERS: Table = {
  "docker podman nerdctl": (call) =>
    call.args.length < 5 && call.args.at(-1) === "--help" ? runs(call) : containers(call),
  "docker-compose podman-compose": compose,
  "kubectl oc k": family(
    {
      "apply create delete edit patch replace scale autoscale set label annotate drain cordon uncordon taint expose run debug certificate new-app start-build":
        changesCluster,
      rollout: family({ "status history": runs }, { ...KUBERNETES, otherwise: changesCluster }),
      config: family(
        { "(none) view current-context get-contexts get-clusters get-users": runs },
        { otherwise: does("machine") },
      ),
      "exec rsh": (call) => {
        const { tail, operands } = call.options(KUBERNETES);
        onServer(call, () => call.exec(tail.length > 0 ? tail : operands.slice(1)));
      },
      cp: (call) => {
        const destination = call.options(KUBERNETES).operands.at(-1) ?? "";
        return destination.includes(":") ? call.does("remote") : call.write(destination);
      },
    },
    KUBERNETES,
  ),
  helm: family({ "install upgrade uninstall delete del un rollback push": changesCluster }, KUBERNETES),
  "minikube kind k3d vagrant colima multipass limactl": machineTool,
  "lando ddev sail herd valet": environmentTool,
};
