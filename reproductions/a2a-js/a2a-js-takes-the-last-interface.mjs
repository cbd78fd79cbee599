// Run: npm install --silent --prefix . @a2a-js/sdk@1.3.0 && node a2a-js-takes-the-last-interface.mjs

// Of two 1.0 interfaces with one binding, ClientFactory calls the last and not the first.

import { AgentCard, GetTaskRequest } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory } from "@a2a-js/sdk/client";

const binding = { protocolBinding: "JSONRPC", protocolVersion: "1.0" };
const card = AgentCard.fromJSON({
  supportedInterfaces: [
    { url: "http://127.0.0.1/first", ...binding },
    { url: "http://127.0.0.1/second", ...binding },
  ],
});

let called;
async function fetchImpl(url, { body }) {
  called = new URL(url).pathname;
  return Response.json({ jsonrpc: "2.0", id: JSON.parse(body).id, result: { id: "t1" } });
}

const factory = new ClientFactory({ transports: [new JsonRpcTransportFactory({ fetchImpl })] });
const client = await factory.createFromAgentCard(card);
await client.getTask(GetTaskRequest.fromJSON({ id: "t1" }));

console.log("expected: a call to /first");
console.log(`got: a call to ${called}`);

// Output:
// expected: a call to /first
// got: a call to /second
