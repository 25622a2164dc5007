// node fix-a-bug.mjs "The cart total misses the first item."
import { createInterface } from "node:readline";
import { createConversation } from "away-team";

const conversation = createConversation({ crew: "bug" });
conversation.on("agent", ({ agent }) => console.log(`${agent} is at work`));

const terminal = createInterface({ input: process.stdin });
const typed = terminal[Symbol.asyncIterator]();
try {
  let reply = await conversation.send(process.argv[2]);
  while (reply.outcome === "gate") {
    console.log(reply.answer);
    reply = await conversation.send((await typed.next()).value ?? "No. Stop here.");
  }
  console.log(`${reply.answer}\n${reply.cost?.total} tokens`);
} finally {
  terminal.close();
  await conversation.close();
}
