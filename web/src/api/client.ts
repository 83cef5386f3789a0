// Calls to the server.
import { signal } from "@preact/signals";
import type { Answer, Failure, QueryRequest } from "./protocol";

/** A browser opens six connections to a server. The rest stay free for what the user waits for. */
const BACKGROUND_LANES = 3;
/** Time for the answer that the user waits for to be computed and drawn with the cores to itself. */
const HEAD_START_MS = 100;

/** A call has failed to reach the server. */
export const isCutOff = signal(false);

const tab = crypto.getRandomValues(new Uint32Array(1))[0];
let slotCount = 0;

export function newSlot(): string {
  return `${tab}-${slotCount++}`;
}

/** Rejects with an Error whose message is for the user. */
export async function call<T extends object>(name: string, request: object): Promise<T> {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
  }).catch(() => {
    isCutOff.value = true;
    throw new Error("No answer.");
  });
  if (!response.ok) throw new Error(await response.text());
  const reply: T | Failure = await response.json();
  if ("error" in reply) throw new Error(reply.error);
  return reply;
}

let freeLanes = BACKGROUND_LANES;
const queue: (() => void)[] = [];

/** Gives null if the answer is no longer wanted when its turn comes. */
export async function askInBackground(
  request: QueryRequest,
  isWanted: () => boolean,
): Promise<Answer | null> {
  await new Promise((resume) => setTimeout(resume, HEAD_START_MS));
  if (freeLanes > 0) freeLanes--;
  else await new Promise<void>((resume) => queue.push(resume));
  try {
    return isWanted() ? await call<Answer>("query", request) : null;
  } finally {
    const next = queue.shift();
    if (next) next();
    else freeLanes++;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
