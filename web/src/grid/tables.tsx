// Grids that keep their own selection.
import { useMemo } from "preact/hooks";
import type { Answer, Table } from "../api/protocol";
import { RowSource } from "../api/row-source";
import type { Reply } from "../api/use-answer";
import { Grid, type GridProps, useRowSource } from "./grid";
import { useSelection } from "./selection";

type Rest = Omit<GridProps, "source" | "selection" | "view">;

/** The main table of a reply. One that fills the page keeps its row in the URL. */
export function ReplyGrid({ reply, ...rest }: Rest & { reply: Reply }) {
  const source = useRowSource(reply);
  const selection = useSelection(source.count, JSON.stringify(reply.question), !rest.mostRows);
  return <Grid view={reply.question.view} source={source} selection={selection} {...rest} />;
}

interface HeldGridProps extends Rest {
  view: string;
  table: Table;
  names?: Answer["short_names"];
}

/** Just the rows that a table holds. */
export function HeldGrid({ table, names, ...rest }: HeldGridProps) {
  const source = useMemo(() => new RowSource(table, names ?? {}, null), [table, names]);
  const selection = useSelection(source.count, String(source.count), false);
  return <Grid source={source} selection={selection} {...rest} />;
}
