// A `fetch` that reaches a deployed agent: with its TLS settings, and by the harness's leave.

import { rootCertificates } from "node:tls";

import { Agent } from "undici";

export interface Access {
  /** Where the harness says whether a request may be sent, and with which credentials. */
  authorize_url?: string | null;
  /** PEM text of a private `ca`, and of a client `certificate` with its `key`. */
  tls?: { ca?: string; certificate?: string; key?: string };
}

type Grant = { refused: string } | { url: string; headers: Record<string, string> };

export function fetchFor(access: Access, ended: AbortSignal): typeof fetch {
  const { ca, certificate, key } = access.tls ?? {};
  // A pool of its own, so that no call inherits another's connection or identity.
  const dispatcher = new Agent({
    connect: { ca: ca ? [...rootCertificates, ca] : undefined, cert: certificate, key },
  });
  ended.addEventListener("abort", () => dispatcher.destroy());

  // `init` goes straight to fetch. A Request in between passes an abort on only until it is
  // garbage-collected, which would lose the SDK's timeout.
  return async (input, init) => {
    const settings = { ...init, dispatcher };
    if (!access.authorize_url) return fetch(input, settings);
    const request = new Request(input, init);
    const grant = await ask(access.authorize_url, request, init?.signal);
    if ("refused" in grant) throw new Error(grant.refused);
    const { headers } = request;
    for (const [name, value] of Object.entries(grant.headers)) headers.set(name, value);
    // A redirect would carry the credentials to an address that the harness was not asked about.
    return fetch(grant.url, { ...settings, headers, redirect: "manual" });
  };
}

async function ask(harness: string, request: Request, signal?: AbortSignal | null): Promise<Grant> {
  const body = Buffer.from(await request.arrayBuffer()).toString("base64");
  const question = JSON.stringify({ method: request.method, url: request.url, body });
  const response = await fetch(harness, { method: "POST", body: question, signal });
  return (await response.json()) as Grant;
}
