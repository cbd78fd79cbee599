// Run: npm install --silent --prefix . @a2a-js/sdk@1.3.0 express@5.3.0 && node a2a-js-refuses-a-patch-version.mjs

// The server refuses an A2A-Version that has a patch number.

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

const message = { messageId: "m1", role: "ROLE_USER", parts: [{ text: "Hi" }] };
const request = { jsonrpc: "2.0", id: 1, method: "SendMessage", params: { message } };
const response = await fetch(`http://127.0.0.1:${port}/`, {
  method: "POST",
  headers: { "Content-Type": "application/json", "A2A-Version": "1.0.1" },
  body: JSON.stringify(request),
});
const { error } = JSON.parse(await response.text());
server.close();

console.log("expected: no error");
console.log("got:", error ? `error ${error.code}, ${error.message}` : "no error");

// Output:
// expected: no error
// got: error -32009, The requested A2A protocol version '1.0.1' is not supported. Supported versions: 1.0
