import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { askInBackground, call, messageOf, newSlot } from "./client";
import type { Answer, Question } from "./protocol";

export const PAGE_ROWS = 100;
const PROGRESS_EVERY_MS = 200;

export interface Reply {
  question: Question;
  answer: Answer;
}

export interface Asking {
  /** While `isBusy`, this is still the reply to the question before. */
  reply: Reply | null;
  error: string | null;
  isBusy: boolean;
  /** From 0 to 1, once the answer has proved slow. */
  progress: number | null;
}

export interface AskOptions {
  limit?: number;
  columns?: readonly string[];
  /** The user is not waiting for this above all, so it queues behind others like it. */
  inBackground?: boolean;
}

interface Outcome {
  key: string;
  reply: Reply | null;
  error: string | null;
}

function useProgress(slot: string, isBusy: boolean, inBackground: boolean): number | null {
  const [progress, setProgress] = useState<number | null>(null);
  useEffect(() => {
    if (!isBusy || inBackground) return;
    let isOver = false;
    const poll = () =>
      call<{ progress: number | null }>("progress", { slot }).then(
        (reply) => isOver || setProgress(reply.progress ?? 0),
        () => {}, // the question itself reports a server that has gone
      );
    const timer = setInterval(poll, PROGRESS_EVERY_MS);
    return () => {
      isOver = true;
      clearInterval(timer);
      setProgress(null);
    };
  }, [slot, isBusy, inBackground]);
  return progress;
}

interface Flight {
  slot: string;
  cancel: () => void;
}

// Each has its own slot, since two requests may reach the server in either order.
function ask(
  question: Question,
  { limit = PAGE_ROWS, columns, inBackground }: AskOptions,
  settle: (reply: Reply | null, error: string | null) => void,
): Flight {
  const request = { ...question, offset: 0, limit, columns, slot: newSlot() };
  let isOpen = true;
  const end = (reply: Reply | null, error: string | null) => {
    if (isOpen) settle(reply, error);
    isOpen = false;
  };
  (inBackground ? askInBackground(request, () => isOpen) : call<Answer>("query", request)).then(
    (answer) => end(answer && { question, answer }, null),
    (error) => end(null, messageOf(error)),
  );
  const cancel = () => {
    if (isOpen) call("cancel", { slot: request.slot }).catch(() => {});
    isOpen = false;
  };
  return { slot: request.slot, cancel };
}

/** Asks whenever the question changes, which cancels the one before. */
export function useAnswer(question: Question, options: AskOptions = {}): Asking {
  const key = JSON.stringify([question, options]);
  const [outcome, setOutcome] = useState<Outcome>({ key: "", reply: null, error: null });
  const isBusy = outcome.key !== key;
  // Not in an effect, so that the server works while the rest of the page is drawn.
  const flight = useMemo(
    () => ask(question, options, (reply, error) => setOutcome({ key, reply, error })),
    [key],
  );
  useLayoutEffect(() => flight.cancel, [flight]);
  const progress = useProgress(flight.slot, isBusy, options.inBackground ?? false);
  return { reply: outcome.reply, error: isBusy ? null : outcome.error, isBusy, progress };
}
