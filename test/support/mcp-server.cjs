// An MCP server on standard input and output, with one tool.
const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "thing", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "get_thing", description: "Gets it", inputSchema: { type: "object" } }] }),
  "tools/call": () => ({ content: [{ type: "text", text: "the thing" }] }),
};

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: RESULTS[method]?.(params) ?? {} }));
  });
