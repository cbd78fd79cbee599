// This client's end of the driver protocol: JSON lines on standard input and output.

import { Console } from "node:console";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import type { Access } from "./access.js";

export type Json = Record<string, unknown>;

/** The parameters of any operation. */
export interface Call extends Access {
  card_url: string;
  messages?: Json[];
  task_id?: string;
  push?: Json | null;
  extensions?: string[];
  headers?: Record<string, string>;
  streaming?: boolean;
  binding?: string;
  /** Seconds, for the SDK's own timeout setting. */
  timeout?: number;
  /** Leave the SDK's timeouts as its vendor ships them. */
  default_timeout?: boolean;
  /** Seconds, after which the driver stops waiting for an SDK that hangs. */
  deadline?: number;
  /** The variant's options, from stack.toml. */
  options?: {
    legacy_compat?: boolean;
    no_redirects?: boolean;
    same_origin?: boolean;
    first_interface?: boolean;
    typed_errors?: boolean;
  };
}

/** What the caller's code receives, turn by turn. */
export class Transcript {
  private readonly turns: Json[] = [];
  private started = performance.now();
  private events: Json[] = [];

  event(event: unknown): void {
    this.events.push({ seconds: this.seconds(), event });
  }

  /** Returns the turns so far. */
  endTurn(ending: Json = {}): Json[] {
    this.turns.push({ seconds: this.seconds(), events: this.events, ...ending });
    [this.started, this.events] = [performance.now(), []];
    return [...this.turns];
  }

  private seconds(): number {
    return (performance.now() - this.started) / 1000;
  }
}

/**
 * Uses a fresh SDK client, and may return further fields for its last turn.
 * `ended` fires once the harness has its answer.
 */
export type Operation = (call: Call, seen: Transcript, ended: AbortSignal) => Promise<Json | void>;

const SLIPS = [TypeError, ReferenceError, RangeError];
const OWN_FOLDER = new URL(".", import.meta.url).href;

/** A programming error in the driver's own files. fetch reports a network failure as a TypeError. */
function isSlipOfTheDriver(error: unknown): boolean {
  if (!SLIPS.some((Slip) => error instanceof Slip)) return false;
  // Any other built-in throws on behalf of its caller. A frame that only awaits is no caller.
  const thrower = (error as Error).stack?.match(/^ +at (?!async ).*(file:|node_modules|undici).*/m);
  return thrower?.[0].includes(OWN_FOLDER) ?? false;
}

function describe(error: unknown): Json {
  if (!(error instanceof Error)) return { type: typeof error, message: String(error) };
  const causes = [];
  for (let { cause } = error; cause; cause = (cause as Error).cause) causes.push(cause);
  const described = { type: error.name, message: error.message, causes: causes.map(String) };
  return [error, ...causes].some(isSlipOfTheDriver) ? { ...described, in_driver: true } : described;
}

async function observe(operation: Operation, call: Call): Promise<Json[]> {
  const ended = new AbortController();
  const seen = new Transcript();
  const ending = await Promise.race([
    operation(call, seen, ended.signal).catch((error) => ({ error: describe(error) })),
    sleep((call.deadline ?? 60) * 1000, { hung: true }, { signal: ended.signal }),
  ]);
  ended.abort();
  return seen.endTurn(ending ?? {});
}

async function answer(operations: Record<string, Operation>, line: string): Promise<Json> {
  const { id, op, params } = JSON.parse(line);
  if (!Object.hasOwn(operations, op)) return { id, problem: `unknown operation ${op}` };
  try {
    const turns = await observe(operations[op], params);
    return { id, result: op === "call" ? { turns } : turns[0] };
  } catch (error) {
    return { id, problem: `the driver failed: ${error}` };
  }
}

/** Answers the harness's requests, side by side, until standard input closes. */
export function drive(stack: string, sdk: string, operations: Record<string, Operation>): void {
  // Whatever the SDK logs must not be taken for a reply.
  globalThis.console = new Console(process.stderr);
  const write = (reply: Json) => process.stdout.write(`${JSON.stringify(reply)}\n`);
  const { version } = JSON.parse(readFileSync(`node_modules/${sdk}/package.json`, "utf8"));
  write({ protocol: 1, stack, versions: { [sdk]: version } });
  createInterface({ input: process.stdin })
    .on("line", (line) => answer(operations, line).then(write))
    .on("close", () => process.exit());
}
