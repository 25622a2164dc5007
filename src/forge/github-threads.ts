import { type Fields, fieldsOf, recordsIn, textOrEmpty as text } from "../core/values";
import type { ForgeClient } from "./client";
import { type Comment, placeText, type Thread } from "./forge";
import { ForgeError } from "./reply";

// What is said on a GitHub pull request: threads on lines, which only GraphQL knows to be resolved, and reviews.

export const THREADS = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 50, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes {
      isResolved path line startLine originalLine originalStartLine
      comments(first: 100) {
        nodes { fullDatabaseId body diffHunk isMinimized state authorAssociation author { __typename login } }
      }
    }
  } } }
}`;

const OLD_CODE_LINES = 6;

/** A comment or a review, as REST gives it. */
export const commentOf = ({ id, body, user, author_association: association }: Fields): Comment => ({
  id: String(id),
  text: text(body),
  author: { login: text(fieldsOf(user).login), isBot: fieldsOf(user).type === "Bot", association: text(association) },
});

function threadOf(thread: Fields): Thread {
  const { path, line, startLine, originalLine, originalStartLine } = thread;
  const nodes = recordsIn(fieldsOf(thread.comments).nodes);
  const shown = nodes.filter(({ isMinimized, state }) => !isMinimized && state !== "PENDING");
  const comments = shown.map(({ fullDatabaseId: id, body, author, authorAssociation }) => {
    const { login, __typename: type } = fieldsOf(author);
    return commentOf({ id, body, user: { login, type }, author_association: authorAssociation });
  });
  const replyTo = String(nodes[0]?.fullDatabaseId);
  if (line || !originalLine) return { replyTo, place: placeText(path, startLine, line), comments };
  const oldCode = text(nodes[0]?.diffHunk).split("\n").slice(-OLD_CODE_LINES).join("\n");
  return { replyTo, place: placeText(path, originalStartLine, originalLine), oldCode, comments };
}

export async function lineThreads(client: ForgeClient, number: number, after?: unknown): Promise<Thread[]> {
  const [owner, name] = client.project.path.split("/");
  const { data } = await client.send("POST", "graphql", { query: THREADS, variables: { owner, name, number, after } });
  const { nodes, pageInfo } = fieldsOf(fieldsOf(fieldsOf(fieldsOf(data).repository).pullRequest).reviewThreads);
  if (!nodes) throw new ForgeError(`GitHub gave no threads for pull request ${number}.`);
  const threads = recordsIn(nodes).map((node) => ({ ...threadOf(node), isResolved: Boolean(node.isResolved) }));
  const { hasNextPage, endCursor } = fieldsOf(pageInfo);
  return hasNextPage ? [...threads, ...(await lineThreads(client, number, endCursor))] : threads;
}

const VERDICTS: Record<string, Thread["verdict"]> = { APPROVED: "approved", CHANGES_REQUESTED: "changes requested" };

/** The reviews that still stand. An approval takes back what its author's earlier reviews asked for. */
export function standingReviews(reviews: Fields[]): Thread[] {
  const loginOf = ({ user }: Fields): unknown => fieldsOf(user).login;
  const approvals = new Map(
    reviews.flatMap((review, at) => (review.state === "APPROVED" ? [[loginOf(review), at]] : [])),
  );
  return reviews
    .filter((review, at) => at >= (approvals.get(loginOf(review)) ?? 0))
    .filter(({ state }) => state !== "DISMISSED" && state !== "PENDING")
    .map((review) => ({ replyTo: undefined, verdict: VERDICTS[text(review.state)], comments: [commentOf(review)] }));
}
