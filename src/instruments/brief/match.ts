import { sumOf } from "../../core/values";
import type { Query } from "./query";
import { type Counts, countTerms } from "./scan";

/** BM25's saturation, and its length normalisation. That is mild, because long code does hold more bugs. */
const K1 = 1.5;
const B = 0.5;

/** How much of a term's worth is earned by `count` uses, in a text that is `length` times as long as the average. */
export const saturation = (count: number, length: number): number => count / (count + K1 * (1 - B + B * length));

/** Says what a text shares with a report. A term is worth more the more the report uses it, and the fewer texts hold it. */
export class Matcher {
  /** By the id of each term. */
  private readonly worths: number[];

  constructor(
    readonly query: Query,
    texts: Counts["terms"][],
  ) {
    const holders = query.terms.map(() => 0);
    for (const terms of texts) for (const id of terms.keys()) holders[id] = (holders[id] ?? 0) + 1;
    this.worths = query.terms.map(({ weight, kind }, id) => {
      const count = holders[id] ?? 0;
      // A name that one file defines points at that file. One that twenty define points nowhere.
      if (kind === "defined") return weight / Math.max(1, count);
      return weight * Math.log(1 + (texts.length - count + 0.5) / (count + 0.5));
    });
  }

  worthOf(id: number): number {
    return this.worths[id] ?? 0;
  }

  /** The worth of the terms that occur, however often. */
  sharedWith(text: string): number {
    return sumOf(this.countsIn(text), ([id]) => this.worthOf(id));
  }

  relevanceOf(text: string, length: number): number {
    return sumOf(this.countsIn(text), ([id, count]) => this.worthOf(id) * saturation(count, length));
  }

  private countsIn(text: string): Counts["terms"] {
    return countTerms(Buffer.from(text), this.query.table).terms;
  }
}
