// The fields of the listed events, which a listing with chosen columns does not have.
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Value } from "../api/protocol";
import { RowSource } from "../api/row-source";
import type { Row } from "../api/rows";
import { type Reply, useAnswer } from "../api/use-answer";

export function fieldsOf(row: Row | undefined): [name: string, value: Value][] {
  return typeof row?.fields === "object" && row.fields ? Object.entries(row.fields) : [];
}

/** The same events in the same order, with all their fields. Null until they are there. */
export function useWholeEvents(listed: Reply, source: RowSource, cursor: number): RowSource | null {
  const args = listed.question.args.filter(([name]) => name !== "columns");
  const isWhole = args.length === listed.question.args.length;
  const { reply, isBusy } = useAnswer({ ...listed.question, args }, { inBackground: true });
  const whole = useMemo(
    () => (reply && !isBusy ? new RowSource(reply.answer.table, {}, reply.question) : null),
    [reply, isBusy],
  );
  useLayoutEffect(() => {
    if (!isWhole) whole?.want(cursor, cursor);
  }, [whole, isWhole, cursor]);
  return isWhole ? source : whole;
}
