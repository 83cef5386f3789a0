import type { Answer } from "../api/protocol";
import { asList, asNumber, factOf, type Row } from "../api/rows";
import type { Plot } from "../chart/plot";
import { useDuration } from "../chart/range";
import { RowsChart } from "../chart/rows-chart";
import { question } from "../state/scope";
import { filterArguments } from "./options";

const BUCKETS = "160";

function plotOf([row]: readonly Row[], answer: Answer): Plot {
  const values = asList(row?.values).map(asNumber);
  const at = (bucket: number) =>
    asNumber(factOf(answer, "from_ms")) + bucket * asNumber(factOf(answer, "bucket_ms"));
  const times = values.map((_, i) => ({ from: at(i), to: at(i + 1) }));
  const series = [{ label: "Events", colour: "series-0", values }];
  return { shape: "bars", type: "count", unit: "count", times, series };
}

export function Histogram() {
  const durationMs = useDuration();
  const args = [["track", "events"] as const, ["buckets", BUCKETS] as const, ...filterArguments()];
  return (
    <div class="event-histogram">
      {durationMs > 0 && (
        <RowsChart
          title="Events over time"
          question={question("timeline", args)}
          columns={["values"]}
          plotOf={plotOf}
          durationMs={durationMs}
        />
      )}
    </div>
  );
}
