// Stands in for the desktop app's session tools: an MCP server on standard input and output.
// Each id that it is asked to archive is added to the file named by its argument.

import { stdin } from "node:process";
import { createInterface } from "node:readline";

const METHODS = {
  "initialize": ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "app", version: "1.0.0" },
  }),
  "tools/list": () => ({
    tools: [{
      name: "archive_session",
      description: "Archive a session",
      inputSchema: { type: "object", properties: { session_id: { type: "string" } } },
    }],
  }),
  "tools/call": ({ arguments: { session_id } }) => {
    Deno.writeTextFileSync(Deno.args[0], `${session_id}\n`, { append: true });
    return { content: [{ type: "text", text: "Archived." }] };
  },
};

for await (const line of createInterface({ input: stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = method in METHODS
    ? { result: METHODS[method](params) }
    : { error: { code: -32601, message: "No such method" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
