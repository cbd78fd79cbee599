// Run: npm install --silent --prefix . @a2a-js/sdk@1.3.0 && node a2a-js-drops-append-over-rest-0.3.mjs

// The REST client for 0.3 loses the append flag of an artifact update.

import { AgentCard, SendMessageRequest } from "@a2a-js/sdk";
import { ClientFactory, RestTransportFactory } from "@a2a-js/sdk/client";

const card = AgentCard.fromJSON({
  capabilities: { streaming: true },
  supportedInterfaces: [
    { url: "http://127.0.0.1", protocolBinding: "HTTP+JSON", protocolVersion: "0.3" },
  ],
});

function chunk(text, append) {
  const artifact = { artifactId: "a1", parts: [{ text }] };
  return { artifactUpdate: { taskId: "t1", contextId: "c1", artifact, append } };
}

async function fetchImpl() {
  const task = { id: "t1", contextId: "c1", status: { state: "TASK_STATE_WORKING" } };
  const events = [{ task }, chunk("Hello, ", false), chunk("world", true)];
  const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
  return new Response(body, { headers: { "Content-Type": "text/event-stream" } });
}

const transport = new RestTransportFactory({ fetchImpl, legacyCompat: { enabled: true } });
const client = await new ClientFactory({ transports: [transport] }).createFromAgentCard(card);
const message = { messageId: "m1", role: "ROLE_USER", parts: [{ text: "Hi" }] };
const request = SendMessageRequest.fromJSON({ message });
const flags = [];
for await (const { payload } of client.sendMessageStream(request)) {
  if (payload.$case === "artifactUpdate") flags.push(payload.value.append);
}

console.log("expected: append is false, true");
console.log(`got: append is ${flags.join(", ")}`);

// Output:
// expected: append is false, true
// got: append is false, false
