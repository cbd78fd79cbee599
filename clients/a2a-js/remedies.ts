// The workarounds that variants apply. The stack as shipped has none.

import type { AgentCard } from "@a2a-js/sdk";
import { A2AError } from "@a2a-js/sdk/errors";

// remedy: first-interface
/** Apply it to the resolved card, before createFromAgentCard. */
export function withFirstInterfaces(card: AgentCard): AgentCard {
  const supportedInterfaces = (card.supportedInterfaces ?? []).filter(
    (each, index, all) =>
      index ===
      all.findIndex(
        ({ protocolBinding, protocolVersion }) =>
          protocolBinding === each.protocolBinding && protocolVersion === each.protocolVersion,
      ),
  );
  return { ...card, supportedInterfaces };
}
// end of remedy

// remedy: same-origin
/** Call it on the resolved card, before createFromAgentCard. */
export function requireSameOrigin(card: AgentCard, cardUrl: string): void {
  for (const { url } of card.supportedInterfaces ?? []) {
    if (!URL.canParse(url) || new URL(url).origin !== new URL(cardUrl).origin) {
      throw new Error(`refused a card that names another origin: ${url}`);
    }
  }
}
// end of remedy

// remedy: no-redirects
/** Give the result to the SDK as its fetchImpl. */
export function withoutRedirects(send: typeof fetch): typeof fetch {
  return (input, init) => send(input, { ...init, redirect: "error" });
}
// end of remedy

// remedy: typed-errors
/** Wrap it around sendMessageStream or resubscribeTask. */
export async function* withTypedErrors<T>(events: AsyncIterable<T>): AsyncIterable<T> {
  try {
    yield* events;
  } catch (error) {
    throw error instanceof Error && error.cause instanceof A2AError ? error.cause : error;
  }
}
// end of remedy
