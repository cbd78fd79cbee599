// Serves the scripted agent with @a2a-js/sdk's Express handlers and gRPC service.

import { promisify } from "node:util";

import { AGENT_CARD_PATH, AgentCard } from "@a2a-js/sdk";
import { LegacyA2AService, legacyGrpcService } from "@a2a-js/sdk/compat/v0_3/server/grpc";
import { type AgentExecutor, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import {
  agentCardHandler,
  jsonRpcHandler,
  restHandler,
  UserBuilder,
} from "@a2a-js/sdk/server/express";
import { A2AService, grpcService } from "@a2a-js/sdk/server/grpc";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { json, Router } from "express";

import { ScriptedExecutor } from "./executor.js";
import { HOST, host, type Site } from "./hosting.js";
import { CARD, EXTENDED_SKILL, EXTENSION, type Script } from "./script.js";

const userBuilder = UserBuilder.noAuthentication;

function cardOf({ offers, options, public_url, grpc_address }: Site, skills = CARD.skills) {
  const bindings = [{ protocolBinding: "JSONRPC", url: public_url }];
  if (offers.includes("rest")) {
    bindings.push({ protocolBinding: "HTTP+JSON", url: public_url.replace(/\/$/, "") });
  }
  if (grpc_address) bindings.push({ protocolBinding: "GRPC", url: grpc_address });
  return AgentCard.fromJSON({
    ...CARD,
    skills,
    supportedInterfaces: options.versions.flatMap((protocolVersion) =>
      bindings.map((binding) => ({ ...binding, protocolVersion })),
    ),
    capabilities: {
      ...CARD.capabilities,
      pushNotifications: offers.includes("push"),
      extendedAgentCard: offers.includes("extended-card"),
      extensions: offers.includes("extensions") ? [EXTENSION] : [],
    },
  });
}

/** The handler copies an exception's message into the failed task. */
function withPrivateErrors(executor: AgentExecutor): AgentExecutor {
  return {
    execute: (request, bus) =>
      executor.execute(request, bus).catch((cause) => {
        throw new Error("the agent failed", { cause });
      }),
    cancelTask: (taskId, bus) => executor.cancelTask(taskId, bus),
  };
}

async function serveGrpc(requestHandler: DefaultRequestHandler, site: Site): Promise<void> {
  const server = new Server();
  server.addService(A2AService, grpcService({ requestHandler, userBuilder }));
  if (site.options.versions.includes("0.3")) {
    server.addService(LegacyA2AService, legacyGrpcService({ requestHandler, userBuilder }));
  }
  await promisify(server.bindAsync).call(
    server,
    `${HOST}:${site.grpc_port}`,
    ServerCredentials.createInsecure(),
  );
}

async function build(site: Site, script: Script): Promise<Router> {
  const executor = new ScriptedExecutor(script);
  // For a card that declares push, the handler makes its own store and sender.
  const requestHandler = new DefaultRequestHandler(
    cardOf(site),
    new InMemoryTaskStore(),
    site.options.private_errors ? withPrivateErrors(executor) : executor,
    undefined,
    undefined,
    undefined,
    // A provider, since a plain card would be kept from callers whom the gateway let in.
    async () => cardOf(site, [...CARD.skills, EXTENDED_SKILL]),
  );
  if (site.grpc_port) await serveGrpc(requestHandler, site);
  const legacyCompat = { enabled: site.options.versions.includes("0.3") };
  const router = Router().use(
    `/${AGENT_CARD_PATH}`,
    agentCardHandler({ agentCardProvider: requestHandler, legacyCompat }),
  );
  if (site.options.body_limit) router.use(json({ limit: site.options.body_limit }));
  const options = { requestHandler, userBuilder, legacyCompat };
  router.all("/", jsonRpcHandler(options));
  return site.offers.includes("rest") ? router.use(restHandler(options)) : router;
}

await host("a2a-js", "@a2a-js/sdk", build);
