// Calls an agent with @a2a-js/sdk's ClientFactory, and reports the events that it hands over.

import { randomUUID } from "node:crypto";

import {
  AgentCard,
  CancelTaskRequest,
  GetTaskRequest,
  Role,
  SendMessageRequest,
  type SendMessageResult,
  StreamResponse,
  SubscribeToTaskRequest,
  TaskState,
} from "@a2a-js/sdk";
import {
  type Client,
  ClientFactory,
  createAuthenticatingFetchWithRetry,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  type RequestOptions,
  RestTransportFactory,
  ServiceParameters,
  withA2AExtensions,
} from "@a2a-js/sdk/client";
import { GrpcTransportFactory } from "@a2a-js/sdk/client/grpc";

import { fetchFor } from "./access.js";
import { type Call, drive, type Json, type Operation, type Transcript } from "./driving.js";
import {
  requireSameOrigin,
  withFirstInterfaces,
  withoutRedirects,
  withTypedErrors,
} from "./remedies.js";

const WAITING = [TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_AUTH_REQUIRED];

type Ids = { contextId?: string; taskId?: string };

async function connect(call: Call, ended: AbortSignal): Promise<Client> {
  let plainFetch = fetchFor(call, ended);
  if (call.options?.no_redirects) plainFetch = withoutRedirects(plainFetch);
  const options = {
    fetchImpl: createAuthenticatingFetchWithRetry(plainFetch, {
      headers: async () => call.headers ?? {},
      shouldRetryWithHeaders: async () => undefined,
    }),
    legacyCompat: { enabled: call.options?.legacy_compat ?? false },
  };
  const transports = [JsonRpcTransportFactory, RestTransportFactory, GrpcTransportFactory]
    .map((Factory) => new Factory(options))
    .filter(({ protocolName }) => protocolName === (call.binding ?? "JSONRPC"));
  const cardResolver = new DefaultAgentCardResolver(options);
  const factory = new ClientFactory({ transports, cardResolver });
  const { same_origin, first_interface } = call.options ?? {};
  if (!same_origin && !first_interface) return factory.createFromUrl(call.card_url, "");
  const card = await cardResolver.resolve(call.card_url, "");
  if (same_origin) requireSameOrigin(card, call.card_url);
  return factory.createFromAgentCard(first_interface ? withFirstInterfaces(card) : card);
}

function stream(call: Call, events: AsyncIterable<StreamResponse>): AsyncIterable<StreamResponse> {
  return call.options?.typed_errors ? withTypedErrors(events) : events;
}

function requestOptions({ timeout = 30, default_timeout, extensions = [] }: Call): RequestOptions {
  const updates = extensions.length ? [withA2AExtensions(...extensions)] : [];
  return {
    // The SDK has no timeout of its own.
    signal: default_timeout ? undefined : AbortSignal.timeout(Math.ceil(timeout * 1000)),
    serviceParameters: ServiceParameters.create(...updates),
  };
}

function requestWith(content: Json, configuration?: Json): SendMessageRequest {
  const message = { messageId: randomUUID(), role: Role.ROLE_USER, ...content };
  return SendMessageRequest.fromJSON({ message, configuration });
}

function asEvent(value: SendMessageResult): StreamResponse {
  return { payload: "messageId" in value ? { $case: "message", value } : { $case: "task", value } };
}

function report(seen: Transcript, event: StreamResponse): void {
  seen.event(StreamResponse.toJSON(event));
}

function idsAfter({ payload }: StreamResponse): Ids | undefined {
  if (!payload || payload.$case === "artifactUpdate") return undefined;
  const { contextId } = payload.value;
  if (payload.$case === "message") return { contextId };
  const taskId = payload.$case === "task" ? payload.value.id : payload.value.taskId;
  const waits = WAITING.some((state) => state === payload.value.status?.state);
  return waits ? { contextId, taskId } : { contextId };
}

const call: Operation = async (call, seen, ended) => {
  const client = await connect(call, ended);
  // The SDK keeps no conversation, so its caller carries the ids from turn to turn.
  let ids: Ids = {};
  for (const [index, content] of (call.messages ?? []).entries()) {
    if (index) seen.endTurn();
    const request = requestWith({ ...content, ...ids });
    const events = call.streaming
      ? stream(call, client.sendMessageStream(request, requestOptions(call)))
      : [asEvent(await client.sendMessage(request, requestOptions(call)))];
    for await (const event of events) {
      report(seen, event);
      ids = idsAfter(event) ?? ids;
    }
  }
};

const start: Operation = async (call, seen, ended) => {
  const client = await connect(call, ended);
  const configuration = { returnImmediately: true, taskPushNotificationConfig: call.push };
  const request = requestWith(call.messages![0], configuration);
  report(seen, asEvent(await client.sendMessage(request, requestOptions(call))));
};

const get: Operation = async (call, seen, ended) => {
  const client = await connect(call, ended);
  const request = GetTaskRequest.fromJSON({ id: call.task_id });
  report(seen, asEvent(await client.getTask(request, requestOptions(call))));
};

const cancel: Operation = async (call, seen, ended) => {
  const client = await connect(call, ended);
  const request = CancelTaskRequest.fromJSON({ id: call.task_id });
  report(seen, asEvent(await client.cancelTask(request, requestOptions(call))));
};

const subscribe: Operation = async (call, seen, ended) => {
  const client = await connect(call, ended);
  const request = SubscribeToTaskRequest.fromJSON({ id: call.task_id });
  for await (const event of stream(call, client.resubscribeTask(request, requestOptions(call)))) {
    report(seen, event);
  }
};

const extendedCard: Operation = async (call, _seen, ended) => {
  const client = await connect(call, ended);
  return { card: AgentCard.toJSON(await client.getAgentCard(requestOptions(call))) };
};

drive("a2a-js", "@a2a-js/sdk", {
  call,
  start,
  get,
  cancel,
  subscribe,
  extended_card: extendedCard,
});
