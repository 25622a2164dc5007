// Monorepo tools, containers and CI put a label before each line of a runner's output.

const TASK = String.raw`(?:test|build|lint|check|typecheck|e2e)[\w:-]*`;

/** A CI log's job, step and time. */
const STAMP =
  /^(?:[^\t]*\t[^\t]*\t)?\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z(?: \d\d[OE][+ ]| )?(?:##\[(?:error|group|endgroup)\])?/;

const KNOWN = new RegExp(
  `^(?:${[
    String.raw`[\w@./-]+[ :]${TASK}:(?: |$)`, // pnpm, Turborepo
    String.raw`[\w.-]+[-_]\d+ +\|(?: |$)`, // Compose
    String.raw`\[(?:\d{1,2}|[a-z@][\w@/.:-]*)\]:?(?: |$)`, // concurrently, Yarn, sbt
    String.raw`#\d+ \d+\.\d+(?: |$)`, // BuildKit
  ].join("|")})`,
);

/** The line with which a tool begins a task, and so gives away its label. */
const ANNOUNCEMENT = /^([\w@./:-]+(?: [\w:-]+)?)(?:\$ |: (?:> |\$ |cache (?:miss|hit|bypass)|Test command: ))/;
const MAX_LABELS = 500;

export class Labels {
  private readonly learned = new Set<string>();

  /** A line's label, if it has one, and the rest. */
  split(given: string): { label: string; text: string } {
    const line = given.includes("Z") ? given.replace(STAMP, "") : given;
    const announced = ANNOUNCEMENT.exec(line)?.[1];
    if (announced && this.learned.size < MAX_LABELS) this.learned.add(announced);
    const end = this.learned.size > 0 ? `${line} `.indexOf(": ") : -1;
    const label =
      end > 0 && this.learned.has(line.slice(0, end)) ? line.slice(0, end + 2) : (KNOWN.exec(line)?.[0] ?? "");
    return { label: label.trimEnd(), text: line.slice(label.length) };
  }
}
