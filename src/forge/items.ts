import type { Machine } from "../core/machine";
import { type Fields, fieldsOf, listOf, textOf } from "../core/values";
import { ask, askJson } from "./client";
import type { ForgeId, Link } from "./remote";

export interface Item {
  title: string;
  body: string;
  comments: string[];
}

export interface FailedJob {
  name: string;
  log(): Promise<string>;
}

interface Reader {
  issue(link: Link, machine: Machine): Promise<Item>;
  failedJobs(link: Link, machine: Machine): Promise<FailedJob[]>;
}

const records = (value: unknown): Fields[] => listOf(value).map(fieldsOf);
const text = (value: unknown): string => textOf(value) ?? "";

/** From the start of the step that failed to its end. What follows is clean-up. */
function failedStep(log: string): string {
  const end = log.indexOf("##[error]Process completed with exit code");
  const last = end < 0 ? log.lastIndexOf("##[error]") : end;
  if (last < 0) return log;
  return log.slice(log.lastIndexOf("\n", log.lastIndexOf("##[group]Run ", last)) + 1, `${log}\n`.indexOf("\n", last));
}

const github: Reader = {
  async issue(link, machine) {
    const path = `repos/${link.path}/issues/${link.number}`;
    const { title, body } = fieldsOf(await askJson(link, ["api", path], machine));
    const comments = records(await askJson(link, ["api", `${path}/comments?per_page=100`], machine));
    return {
      title: text(title),
      body: text(body),
      comments: comments.filter(({ user }) => fieldsOf(user).type !== "Bot").map((each) => text(each.body)),
    };
  },
  async failedJobs(link, machine) {
    const actions = `repos/${link.path}/actions`;
    const reply = fieldsOf(
      await askJson(
        link,
        [
          "api",
          link.kind === "job" ? `${actions}/jobs/${link.number}` : `${actions}/runs/${link.number}/jobs?per_page=100`,
        ],
        machine,
      ),
    );
    return (link.kind === "job" ? [reply] : records(reply.jobs))
      .filter(({ conclusion }) => conclusion === "failure" || conclusion === "timed_out")
      .map(({ id, name }) => ({
        name: text(name),
        log: async () => failedStep(await ask(link, ["api", `${actions}/jobs/${Number(id)}/logs`], machine)),
      }));
  },
};

const projectPath = ({ path }: Link): string => `projects/${encodeURIComponent(path)}`;

const gitlab: Reader = {
  async issue(link, machine) {
    const path = `${projectPath(link)}/issues/${link.number}`;
    const { title, description } = fieldsOf(await askJson(link, ["api", path], machine));
    const notes = records(await askJson(link, ["api", `${path}/notes?sort=asc&per_page=100`], machine));
    return {
      title: text(title),
      body: text(description),
      comments: notes.filter(({ system }) => !system).map(({ body }) => text(body)),
    };
  },
  async failedJobs(link, machine) {
    const project = projectPath(link);
    const reply = await askJson(
      link,
      [
        "api",
        link.kind === "job"
          ? `${project}/jobs/${link.number}`
          : `${project}/pipelines/${link.number}/jobs?per_page=100`,
      ],
      machine,
    );
    const scriptIn = (trace: string): string =>
      (/section_start:\d+:step_script([\s\S]*?)section_end:\d+:step_script/.exec(trace)?.[1] ?? trace).trimStart();
    return records([reply].flat())
      .filter(({ status }) => status === "failed")
      .map(({ id, name }) => ({
        name: text(name),
        log: async () => scriptIn(await ask(link, ["api", `${project}/jobs/${Number(id)}/trace`], machine)),
      }));
  },
};

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', "#39": "'", nbsp: " " };
const withoutHtml = (html: unknown): string =>
  text(html)
    .replace(/<(br|\/(p|div|li|tr|pre))\b[^>]*>/gi, "\n")
    .replace(/<[^>]*>/g, "")
    .replace(/&(#?\w+);/g, (whole, name: string) => ENTITIES[name] ?? whole)
    .trim();

const invoke = async (
  link: Link,
  machine: Machine,
  area: string,
  resource: string,
  version: string,
  ...route: string[]
): Promise<Fields> =>
  fieldsOf(
    await askJson(
      link,
      [
        "devops",
        "invoke",
        "--organization",
        link.origin,
        "--area",
        area,
        "--resource",
        resource,
        "--api-version",
        version,
        "--output",
        "json",
        "--route-parameters",
        `project=${decodeURIComponent(link.path)}`,
        ...route,
      ],
      machine,
    ),
  );

const azure: Reader = {
  async issue(link, machine) {
    const item = await askJson(
      link,
      ["boards", "work-item", "show", "--id", link.number, "--organization", link.origin, "--output", "json"],
      machine,
    );
    const fields = fieldsOf(fieldsOf(item).fields);
    const { comments } = fields["System.CommentCount"]
      ? await invoke(link, machine, "wit", "comments", "7.1-preview", `workItemId=${link.number}`)
      : { comments: [] };
    const body = ["System.Description", "Microsoft.VSTS.TCM.ReproSteps"]
      .map((name) => withoutHtml(fields[name]))
      .filter(Boolean)
      .join("\n\n");
    return {
      title: text(fields["System.Title"]),
      body,
      comments: records(comments).map((each) => withoutHtml(each.text)),
    };
  },
  async failedJobs(link, machine) {
    const build = `buildId=${link.number}`;
    return records((await invoke(link, machine, "build", "timeline", "7.1", build)).records)
      .filter(({ type, result, log }) => type === "Task" && result === "failed" && log)
      .map(({ name, log }) => ({
        name: text(name),
        log: async () =>
          listOf(
            (await invoke(link, machine, "build", "logs", "7.1", build, `logId=${Number(fieldsOf(log).id)}`)).value,
          ).join("\n"),
      }));
  },
};

export const READERS: Record<ForgeId, Reader> = { github, gitlab, azure };
