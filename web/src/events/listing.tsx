import type { Reply } from "../api/use-answer";
import type { PlacedColumn } from "../grid/columns";
import { Grid, useRowSource } from "../grid/grid";
import { pageSorting } from "../grid/header";
import { useSelection } from "../grid/selection";
import { announceFailure } from "../state/status";
import { Facts, Remarks, shownFacts } from "../widgets/answer";
import { Icon } from "../widgets/icon";
import { openMenu, pointBelow } from "../widgets/menu";
import { type Action, useShortcuts } from "../widgets/shortcuts";
import { columnActions, filterActions, selectionActions } from "./actions";
import { Details } from "./details";
import { useWholeEvents } from "./fields";

function StacksButton({ action: { label, key, run } }: { action: Action }) {
  return (
    <button type="button" disabled={!run} data-help={key} onClick={() => run?.()}>
      <Icon name="stacks" />
      {label}
    </button>
  );
}

export function Listing({ reply }: { reply: Reply }) {
  const source = useRowSource(reply);
  const order = reply.question.args.filter(([name]) => name !== "columns");
  const selection = useSelection(source.count, JSON.stringify(order), true);
  const whole = useWholeEvents(reply, source, selection.cursor);
  void whole?.version.value;
  const actions = selectionActions(source, selection);
  useShortcuts(actions);

  const chooseColumns = (event: MouseEvent) => {
    const at = pointBelow(event.currentTarget);
    const { first, last } = source.inSight;
    whole
      ?.read(first, last - first + 1)
      .then((rows) => openMenu(at, columnActions(rows)), announceFailure);
  };
  const canSort = (column: PlacedColumn) => column.name !== "fields";
  const descends = ({ name, type }: PlacedColumn) =>
    type === "field" && source.firstRows.some((row) => typeof row[name] === "number");
  return (
    <div class="event-listing">
      <div class="event-rows">
        <div class="toolbar">
          <Facts view="events" facts={shownFacts(reply.answer)} />
          <span class="spacer" />
          <button type="button" aria-haspopup="menu" disabled={!whole} onClick={chooseColumns}>
            Columns
            <Icon name="down" />
          </button>
          <StacksButton action={actions[0]} />
          <StacksButton action={actions[1]} />
        </div>
        <Remarks quality={reply.answer.quality} />
        <Grid
          view="events"
          label="Events"
          source={source}
          selection={selection}
          sorting={{ ...pageSorting("events", "time_ms"), canSort }}
          descends={descends}
          actions={(row, index) => [...actions, ...filterActions(whole?.row(index) ?? row)]}
          keys={() => [{ ...actions[0], key: "Enter" }]}
          mainIsLast
          takesFocus
        />
      </div>
      <Details row={whole?.row(selection.cursor)} />
    </div>
  );
}
