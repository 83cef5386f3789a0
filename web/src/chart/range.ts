import type { Question } from "../api/protocol";
import { asNumber, factOf } from "../api/rows";
import { useAnswer } from "../api/use-answer";
import { question, type Range } from "../state/scope";
import { STEPS } from "./plot";

const MOST_INTERVALS = 80;

/** NaN until it is known. */
export function useDuration(): number {
  const { reply } = useAnswer(question("info", [], []), { limit: 1 });
  return reply ? asNumber(factOf(reply.answer, "duration_ms")) : Number.NaN;
}

/** The part of the trace that a question is about. */
export function rangeOf({ args }: Question, durationMs: number): Range {
  const { from = 0, to = durationMs } = Object.fromEntries(args);
  return {
    from: Number(from),
    to: Math.max(Math.min(Number(to), durationMs), Number(from) + 0.001),
  };
}

/** A round length that cuts the range into as many intervals as a chart has room for. */
export function chartInterval(durationMs: number): number {
  const { from, to } = rangeOf(question(""), durationMs);
  const least = Math.max((to - from) / MOST_INTERVALS, 0.001);
  return STEPS.find((step) => step >= least) ?? least;
}
