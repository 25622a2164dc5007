import { type Fields, fieldsOf, listOf, recordsIn, textOrEmpty as text } from "../core/values";
import type { ForgeClient } from "./client";
import type { CiJob, ForgeReader, Item } from "./forge";
import type { Link } from "./links";

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', "#39": "'", nbsp: " " };
const withoutHtml = (html: unknown): string =>
  text(html)
    .replace(/<(br|\/(p|div|li|tr|pre))\b[^>]*>/gi, "\n")
    .replace(/<[^>]*>/g, "")
    .replace(/&(#?\w+);/g, (whole, name: string) => ENTITIES[name] ?? whole)
    .trim();

/** Work items and builds. Its pull requests are left to the pr-writer. */
export class AzureDevOps implements ForgeReader {
  constructor(private readonly client: ForgeClient) {}

  private ask(args: string[]): Promise<Fields> {
    return this.client.command([...args, "--organization", this.client.project.origin, "--output", "json"]);
  }

  private invoke(area: string, resource: string, version: string, ...route: string[]): Promise<Fields> {
    const project = `project=${decodeURIComponent(this.client.project.path)}`;
    const what = ["--area", area, "--resource", resource, "--api-version", version];
    return this.ask(["devops", "invoke", ...what, "--route-parameters", project, ...route]);
  }

  async issue(number: string): Promise<Item> {
    const fields = fieldsOf((await this.ask(["boards", "work-item", "show", "--id", number])).fields);
    const { comments } = fields["System.CommentCount"]
      ? await this.invoke("wit", "comments", "7.1-preview", `workItemId=${number}`)
      : { comments: [] };
    const parts = ["System.Description", "Microsoft.VSTS.TCM.ReproSteps"].map((name) => withoutHtml(fields[name]));
    return {
      title: text(fields["System.Title"]),
      body: parts.filter(Boolean).join("\n\n"),
      comments: recordsIn(comments).map((each) => withoutHtml(each.text)),
    };
  }

  async failedJobs({ number }: Link): Promise<CiJob[]> {
    const build = `buildId=${number}`;
    const logOf = async (log: unknown): Promise<string> =>
      listOf((await this.invoke("build", "logs", "7.1", build, `logId=${Number(fieldsOf(log).id)}`)).value).join("\n");
    return recordsIn((await this.invoke("build", "timeline", "7.1", build)).records)
      .filter(({ type, result, log }) => type === "Task" && result === "failed" && log)
      .map(({ name, log }) => ({ name: text(name), log: () => logOf(log) }));
  }
}
