// What the bar at the foot of the page says.
import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { messageOf } from "../api/client";
import type { Answer } from "../api/protocol";

const MESSAGE_MS = 4000;

export const mainAnswer = signal<Answer | null>(null);
export const message = signal("");
let messageTimer = 0;

/** A page calls this with the answer whose command line stands for it. */
export function useMainAnswer(answer: Answer | undefined): void {
  useLayoutEffect(() => {
    mainAnswer.value = answer ?? null;
    return () => {
      mainAnswer.value = null;
    };
  }, [answer]);
}

export function announce(text: string): void {
  message.value = text;
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => {
    message.value = "";
  }, MESSAGE_MS);
}

export function announceFailure(error: unknown): void {
  announce(messageOf(error));
}

export async function copy(text: string, what: string): Promise<void> {
  await navigator.clipboard
    .writeText(text)
    .then(() => announce(`Copied ${what}.`), announceFailure);
}
