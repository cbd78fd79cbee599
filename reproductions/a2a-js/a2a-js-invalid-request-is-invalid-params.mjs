// Run: npm install --silent --prefix . @a2a-js/sdk@1.3.0 express@5.3.0 && node a2a-js-invalid-request-is-invalid-params.mjs

// A body that is not a JSON-RPC Request object gets -32602 in place of -32600.

import { AgentCard, Message } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";

const card = AgentCard.fromJSON({
  supportedInterfaces: [{ protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
});
const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), {
  async execute(_request, bus) {
    const reply = { messageId: "m2", role: "ROLE_AGENT", parts: [{ text: "Hello" }] };
    bus.publish(AgentEvent.message(Message.fromJSON(reply)));
  },
  async cancelTask() {},
});
const app = express();
app.use(jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
const server = app.listen(0, "127.0.0.1");
await new Promise((resolve) => server.on("listening", resolve));
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

const request = { jsonrpc: "2.0", id: 1 }; // No method.
const response = await fetch(`http://127.0.0.1:${port}/`, {
  method: "POST",
  headers: { "Content-Type": "application/json", "A2A-Version": "1.0" },
  body: JSON.stringify(request),
});
const { error } = JSON.parse(await response.text());
server.close();

console.log("expected: error -32600");
console.log("got:", error ? `error ${error.code}, ${error.message}` : "no error");

// Output:
// expected: error -32600
// got: error -32602, Invalid JSON-RPC Request.
