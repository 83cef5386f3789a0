// A row for each counter, under the charts of the chosen ones.
import { asText } from "../api/rows";
import { type Reply, useAnswer } from "../api/use-answer";
import { Check, checkAction } from "../grid/check";
import { type CellPlace, Grid, useRowSource } from "../grid/grid";
import { useSelection } from "../grid/selection";
import { argumentsOf } from "../state/location";
import { PROCESS_SCOPE, question } from "../state/scope";
import { useMainAnswer } from "../state/status";
import { printable } from "../text/format";
import { Answered, Facts, isAbsent, Remarks, shownFacts } from "../widgets/answer";
import { TextBox } from "../widgets/controls";
import { ScopeRemark } from "../widgets/scope-remark";
import { CounterCharts } from "./charts";
import { CHARTS_KEY, seriesOf } from "./series";
import "./page.css";

const LEVELS = "▁▂▃▄▅▆▇█";

function Trend({ text }: { text: string }) {
  const bars = [...text].map((bar, x) => `M${x} 8v${-1 - LEVELS.indexOf(bar)}h.85V8z`);
  const box = `0 0 ${bars.length} 8`;
  return (
    <svg class="trend" viewBox={box} preserveAspectRatio="none" role="img" aria-label={text}>
      <path d={bars.join("")} />
    </svg>
  );
}

function cell({ row, column }: CellPlace) {
  if (column.name === "trend") return <Trend text={asText(row.trend)} />;
  if (column.name !== "label") return undefined;
  const help = [row.label, row.description].map(asText).map(printable).join("\n").trim();
  return (
    <Check stateKey={CHARTS_KEY} value={seriesOf(row)} help={help}>
      {printable(asText(row.label))}
    </Check>
  );
}

function Series({ reply }: { reply: Reply }) {
  const source = useRowSource(reply);
  const selection = useSelection(source.count, String(source.count), true);
  void source.version.value;
  const current = source.row(selection.cursor);
  return (
    <>
      <Remarks quality={reply.answer.quality} />
      <CounterCharts current={current && seriesOf(current)} />
      <Grid
        view="counters"
        label="Counters"
        source={source}
        selection={selection}
        cell={cell}
        actions={(row) => [
          checkAction(CHARTS_KEY, seriesOf(row), "Keep its chart", "Remove its chart"),
        ]}
        takesFocus
      />
    </>
  );
}

export function CountersPage() {
  const args = argumentsOf("counters", ["counter"]);
  const asking = useAnswer(question("counters", [["view", "series"], ...args], PROCESS_SCOPE));
  const answer = asking.reply?.answer;
  useMainAnswer(answer);
  return (
    <>
      <div class="toolbar counters-toolbar">
        <TextBox
          stateKey="counters.counter"
          label="Counter"
          placeholder="heap|threadpool"
          help="A pattern, searched for in Source/name{tags}"
        />
        {answer && !isAbsent(answer) && <Facts view="counters" facts={shownFacts(answer)} />}
      </div>
      <ScopeRemark scope={PROCESS_SCOPE} />
      <Answered asking={asking}>{(reply) => <Series reply={reply} />}</Answered>
    </>
  );
}
