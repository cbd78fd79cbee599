// This server's end of the harness's contract: its sites, its facts and its lifetime.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";

import express, { type RequestHandler } from "express";

import { Script } from "./script.js";

/** One variant of the server, on a port of its own. */
export interface Site {
  port: number;
  public_url: string;
  offers: ("rest" | "grpc" | "push" | "extended-card" | "extensions")[];
  grpc_port?: number;
  grpc_address?: string;
  options: {
    versions: string[];
    assume_version?: boolean;
    large_bodies?: boolean;
    private_errors?: boolean;
    mended?: boolean;
    sample_modes?: boolean;
  };
}

export const HOST = required("HOST");
// Longer than any client keeps an idle connection, so that none is closed under a request.
const KEEP_ALIVE_MS = 600_000;

function required(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set`);
  return value;
}

/** Serves each site that the harness asked for, until standard input closes. */
export async function host(
  stack: string,
  sdk: string,
  build: (site: Site, script: Script) => Promise<RequestHandler>,
): Promise<void> {
  process.stdin.on("end", () => process.exit()).resume();
  const script = new Script(required("A2A_INTEROP_SECRET"));
  const { version } = JSON.parse(readFileSync(`node_modules/${sdk}/package.json`, "utf8"));
  const facts = {
    stack,
    run: required("A2A_INTEROP_RUN"),
    versions: { [sdk]: version },
    model: "scripted",
    tool_calls: script.toolCalls,
    held: script.held,
  };
  const sites: Site[] = JSON.parse(required("A2A_INTEROP_SITES"));
  for (const site of sites) {
    const app = express();
    app.get("/interop/facts", (_request, response) => response.json(facts));
    app.post("/interop/release/:key", (request, response) => {
      script.release(request.params.key);
      response.sendStatus(204);
    });
    app.use(await build(site, script));
    createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, app).listen(site.port, HOST);
  }
}
