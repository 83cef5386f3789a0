// The side list of the kinds of event.
import { useMemo, useState } from "preact/hooks";
import type { Table } from "../api/protocol";
import { asText, type Row, rowsOf, withColumns } from "../api/rows";
import { useAnswer } from "../api/use-answer";
import { Check, checkAction } from "../grid/check";
import type { CellPlace } from "../grid/grid";
import { HeldGrid } from "../grid/tables";
import { getAll, go, toggled } from "../state/location";
import { question } from "../state/scope";
import { printable, spell } from "../text/format";
import { Answered } from "../widgets/answer";
import { Chip } from "../widgets/controls";
import { KINDS_KEY } from "./options";

const MOST_KINDS = 20_000;

function fullName(row: Row): string {
  return `${asText(row.provider)}/${asText(row.name)}`;
}

function cell({ row, column }: CellPlace) {
  if (column.name !== "name") return undefined;
  return (
    <Check stateKey={KINDS_KEY} value={asText(row.pattern)} help={printable(fullName(row))}>
      {printable(asText(row.name))} <span class="muted">{printable(asText(row.provider))}</span>
    </Check>
  );
}

function actions(row: Row) {
  const pattern = asText(row.pattern);
  return [
    { label: "Only this kind", key: "Enter", run: () => go({ [KINDS_KEY]: pattern }) },
    checkAction(KINDS_KEY, pattern, "Choose this kind too", "Leave this kind out"),
  ];
}

function KindList({ table, search }: { table: Table; search: string }) {
  const rows = useMemo(() => rowsOf(table), [table]);
  const found = useMemo(() => {
    const isFound = rows.map((row) => fullName(row).toLowerCase().includes(search.toLowerCase()));
    return {
      ...withColumns(table, ["name", "count"]),
      rows: table.rows.filter((_, i) => isFound[i]),
    };
  }, [table, rows, search]);
  const nameOf = (kind: string) => asText(rows.find((row) => row.pattern === kind)?.name) || kind;
  return (
    <>
      {table.row_count > rows.length && (
        <p class="remark warning">Only the {spell(rows.length, "count")} commonest are listed.</p>
      )}
      <HeldGrid view="events" label="Kinds of event" table={found} cell={cell} actions={actions} />
      <div class="toolbar chosen-kinds">
        {getAll(KINDS_KEY).map((kind) => (
          <Chip key={kind} label="Kind" changes={toggled(KINDS_KEY, kind)}>
            {printable(nameOf(kind))}
          </Chip>
        ))}
      </div>
    </>
  );
}

export function Kinds() {
  const asking = useAnswer(question("events", [["stats", ""]]), { limit: MOST_KINDS });
  const [search, setSearch] = useState("");
  const chosen = getAll(KINDS_KEY).length;
  return (
    <section class="event-kinds" aria-label="Kinds of event">
      <div class="toolbar">
        <label class="box box-text">
          <span>Kinds</span>
          <input
            type="search"
            value={search}
            placeholder="Search"
            spellcheck={false}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
        </label>
        {chosen > 0 && (
          <button type="button" onClick={() => go({ [KINDS_KEY]: null })}>
            Clear {chosen}
          </button>
        )}
      </div>
      <Answered asking={asking}>
        {({ answer }) => <KindList table={answer.table} search={search} />}
      </Answered>
    </section>
  );
}
