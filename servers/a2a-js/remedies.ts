// The workarounds that variants apply. The stack as shipped has none.

import type { SendMessageRequest } from "@a2a-js/sdk";
import { RequestMalformedError } from "@a2a-js/sdk/errors";
import {
  type AgentExecutor,
  DefaultRequestHandler,
  type ServerCallContext,
} from "@a2a-js/sdk/server";
import { json, type Router } from "express";

export function assumeVersion(app: Router): void {
  // remedy: assume-version
  // Before the SDK's handlers.
  app.use((request, _response, next) => {
    request.headers["a2a-version"] ??= "1.0";
    next();
  });
  // end of remedy
}

export function dropPatch(app: Router): void {
  // remedy: drop-patch
  // Before the SDK's handlers.
  app.use((request, _response, next) => {
    const majorMinor = request.header("a2a-version")?.match(/^(\d+\.\d+)\.\d+$/)?.[1];
    if (majorMinor) request.headers["a2a-version"] = majorMinor;
    next();
  });
  // end of remedy
}

export function takeLargeBodies(app: Router): void {
  // remedy: large-bodies
  // Before the SDK's handlers. Small bodies are left to them, for their answer to bad JSON.
  const largeJson = json({ limit: "10mb", type: ["application/json", "application/a2a+json"] });
  app.use((request, response, next) => {
    if (Number(request.header("content-length")) < 100_000) next();
    else largeJson(request, response, next);
  });
  // end of remedy
}

// remedy: private-errors
/** Give the result to DefaultRequestHandler, which logs the cause and does not send it. */
export function withPrivateErrors(executor: AgentExecutor): AgentExecutor {
  return {
    execute: (request, bus) =>
      executor.execute(request, bus).catch((cause) => {
        throw new Error("the agent failed", { cause });
      }),
    cancelTask: (taskId, bus) => executor.cancelTask(taskId, bus),
  };
}
// end of remedy

// remedy: require-parts
/** Use it in place of DefaultRequestHandler. */
export class StrictRequestHandler extends DefaultRequestHandler {
  override async sendMessage(request: SendMessageRequest, context: ServerCallContext) {
    requireParts(request);
    return super.sendMessage(request, context);
  }

  override async *sendMessageStream(request: SendMessageRequest, context: ServerCallContext) {
    requireParts(request);
    yield* super.sendMessageStream(request, context);
  }
}

function requireParts({ message }: SendMessageRequest): void {
  if (!message?.parts.length) throw new RequestMalformedError("message.parts is required.");
}
// end of remedy
