// Serves the scripted agent with @a2a-js/sdk's Express handlers and gRPC service.

import { promisify } from "node:util";

import { AGENT_CARD_PATH, AgentCard } from "@a2a-js/sdk";
import { createLegacyAwarePushNotificationSender } from "@a2a-js/sdk/compat/v0_3/server";
import { LegacyA2AService, legacyGrpcService } from "@a2a-js/sdk/compat/v0_3/server/grpc";
import {
  DefaultRequestHandler,
  InMemoryPushNotificationStore,
  InMemoryTaskStore,
} from "@a2a-js/sdk/server";
import {
  agentCardHandler,
  jsonRpcHandler,
  restHandler,
  UserBuilder,
} from "@a2a-js/sdk/server/express";
import { A2AService, grpcService } from "@a2a-js/sdk/server/grpc";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { Router } from "express";

import { ScriptedExecutor } from "./executor.js";
import { HOST, host, type Site } from "./hosting.js";
import {
  assumeVersion,
  dropPatch,
  StrictRequestHandler,
  takeLargeBodies,
  withPrivateErrors,
} from "./remedies.js";
import { CARD, EXTENDED_SKILL, EXTENSION, type Script } from "./script.js";

const userBuilder = UserBuilder.noAuthentication;
const SAMPLE_MODES = { defaultInputModes: ["text"], defaultOutputModes: ["text", "task-status"] };

function cardOf({ offers, options, public_url, grpc_address }: Site, skills = CARD.skills) {
  const bindings = [{ protocolBinding: "JSONRPC", url: public_url }];
  if (offers.includes("rest")) {
    bindings.push({ protocolBinding: "HTTP+JSON", url: public_url.replace(/\/$/, "") });
  }
  if (grpc_address) bindings.push({ protocolBinding: "GRPC", url: grpc_address });
  return AgentCard.fromJSON({
    ...CARD,
    ...(options.sample_modes && SAMPLE_MODES),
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

function requestHandlerFor(site: Site, script: Script): DefaultRequestHandler {
  const { versions, private_errors, mended } = site.options;
  const executor = new ScriptedExecutor(script);
  const pushStore = new InMemoryPushNotificationStore();
  const Handler = mended ? StrictRequestHandler : DefaultRequestHandler;
  // remedy: validate-inputs
  // The last argument of DefaultRequestHandler.
  const handlerOptions = { validateInputModes: true };
  // end of remedy
  return new Handler(
    cardOf(site),
    new InMemoryTaskStore(),
    private_errors ? withPrivateErrors(executor) : executor,
    undefined,
    pushStore,
    // For 1.0 alone, the handler makes its own sender.
    versions.includes("0.3") ? createLegacyAwarePushNotificationSender(pushStore) : undefined,
    // A provider, since a plain card would be kept from callers whom the gateway let in.
    async () => cardOf(site, [...CARD.skills, EXTENDED_SKILL]),
    undefined,
    mended ? handlerOptions : undefined,
  );
}

async function build(site: Site, script: Script): Promise<Router> {
  const requestHandler = requestHandlerFor(site, script);
  if (site.grpc_port) await serveGrpc(requestHandler, site);
  const router = Router();
  if (site.options.assume_version) assumeVersion(router);
  if (site.options.mended) dropPatch(router);
  if (site.options.large_bodies) takeLargeBodies(router);
  const legacyCompat = { enabled: site.options.versions.includes("0.3") };
  router.use(
    `/${AGENT_CARD_PATH}`,
    agentCardHandler({ agentCardProvider: requestHandler, legacyCompat }),
  );
  const options = { requestHandler, userBuilder, legacyCompat };
  router.all("/", jsonRpcHandler(options));
  return site.offers.includes("rest") ? router.use(restHandler(options)) : router;
}

await host("a2a-js", "@a2a-js/sdk", build);
