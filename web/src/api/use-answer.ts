import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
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

/** Asks whenever the question changes, which cancels the one before. */
export function useAnswer(question: Question, options: AskOptions = {}): Asking {
  const { limit = PAGE_ROWS, columns, inBackground = false } = options;
  const slot = useMemo(newSlot, []);
  const key = JSON.stringify([question, limit, columns]);
  const [outcome, setOutcome] = useState<Outcome>({ key: "", reply: null, error: null });
  const isBusy = outcome.key !== key;
  const isInFlight = useRef(false);

  useLayoutEffect(() => {
    let isWanted = true;
    const request = { ...question, offset: 0, limit, columns, slot };
    const settle = (reply: Reply | null, error: string | null) => {
      if (!isWanted) return;
      isInFlight.current = false;
      setOutcome({ key, reply, error });
    };
    isInFlight.current = true;
    (inBackground ? askInBackground(request, () => isWanted) : call<Answer>("query", request)).then(
      (answer) => settle(answer && { question, answer }, null),
      (error) => settle(null, messageOf(error)),
    );
    return () => {
      isWanted = false;
    };
  }, [key]);

  useEffect(
    () => () => {
      if (isInFlight.current) call("cancel", { slot }).catch(() => {});
    },
    [slot],
  );

  const progress = useProgress(slot, isBusy, inBackground);
  return { reply: outcome.reply, error: isBusy ? null : outcome.error, isBusy, progress };
}
