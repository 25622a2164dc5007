/** A report that an agent sends with `verify`, so that its run can end there and need no last call of the model. */
export class HandIn {
  report: string | undefined;
  /** Part of the failure that the agent expects without its fix. */
  expected: string | undefined;
  /** Set by whoever follows the host, if that can end a run between two calls. */
  endRun: (() => void) | undefined;

  /** The agent's answer: its last message, unless that only stands by the report. A report is used once. */
  answerFor(lastMessage: string): string {
    const { report } = this;
    this.report = undefined;
    return report && /^\W*(done\W*)?$/i.test(lastMessage) ? report : lastMessage;
  }
}
