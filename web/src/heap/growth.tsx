// What grew from one open snapshot to another.
import { asList, asNumber, asText, type Row } from "../api/rows";
import type { CellPlace } from "../grid/grid";
import { frameCell } from "../stacks/frame-cell";
import { catalog, choicesOf } from "../state/catalog";
import { argumentsOf, get, go } from "../state/location";
import { brief, printable, sentence } from "../text/format";
import { Blank } from "../widgets/answer";
import { Select } from "../widgets/controls";
import { HeapList } from "./list";
import { typeLeads } from "./state";

const TITLES: Record<string, string> = { types: "Type", paths: "Path", retained: "Retainer" };

/** Indexes of the catalog's files. */
export function snapshotFiles(): number[] {
  return catalog.value.files.flatMap((file, i) => (file.is_heap_snapshot ? [i] : []));
}

/** The chosen two, and those between them. */
function comparedFiles(): number[] {
  const all = snapshotFiles();
  const base = Number(get("heap.base") || all[0]);
  const test = Number(get("heap.test") || all.at(-1));
  const between = all.filter((i) => i > Math.min(base, test) && i < Math.max(base, test));
  return [base, ...(base < test ? between : between.reverse()), test];
}

export function GrowthControls() {
  if (snapshotFiles().length < 2) return null;
  const compared = comparedFiles();
  const files = snapshotFiles().map((i) => {
    const { name = "", path } = catalog.value.files[i] ?? {};
    return { value: String(i), label: name, help: path };
  });
  const kinds = choicesOf("diff", "view").map(({ name, summary }) => ({
    value: name,
    label: TITLES[name] ?? name,
    help: summary && sentence(summary),
  }));
  return (
    <>
      <Select
        label="By"
        value={get("heap.view") || "types"}
        options={kinds}
        onChoose={(view) => go({ "heap.view": view, "heap.sort": null, "heap.reverse": null })}
      />
      <Select
        label="From"
        value={String(compared[0])}
        options={files}
        onChoose={(file) => go({ "heap.base": file })}
      />
      <Select
        label="To"
        value={String(compared.at(-1))}
        options={files}
        onChoose={(file) => go({ "heap.test": file })}
      />
    </>
  );
}

function growthCell(place: CellPlace) {
  const { row, column } = place;
  if (column.name === "trend") return <Trend series={asList(row.series).map(asNumber)} />;
  const shown = frameCell(place);
  if (!shown || column.isMain || !row.path) return shown;
  const steps = asList(row.path).map((name) => printable(asText(name)));
  return <span data-help={steps.join("\n› ")}>{shown.props.children}</span>;
}

function Trend({ series }: { series: readonly number[] }) {
  const most = Math.max(...series, 1);
  const text = series.map((bytes) => brief(bytes, "bytes")).join(", ");
  return (
    <span class="heap-trend" role="img" aria-label={text} data-help={text}>
      {series.map((bytes, i) => (
        <span key={i} style={{ height: `${(100 * bytes) / most}%` }} />
      ))}
    </span>
  );
}

export function Growth() {
  if (snapshotFiles().length < 2)
    return (
      <Blank title="Nothing to compare">
        Take another snapshot later, and open both:{" "}
        <code>perfglass view first.gcdump second.gcdump</code>
      </Blank>
    );
  const earlier = comparedFiles();
  const file = earlier.pop() ?? 0;
  // A type that is gone can only be looked at where it was.
  const leads = (row: Row) =>
    typeLeads(row).map((lead) => ({
      ...lead,
      changes: { ...lead.changes, file: row.test_bytes ? file : (earlier[0] ?? file) },
    }));
  return (
    <HeapList
      key={get("heap.view")}
      label="Growth"
      question={{ view: "diff", file, earlier, args: argumentsOf("heap", ["view", "type"]) }}
      order={get("heap.view") === "retained" ? "inclusive" : "exclusive"}
      leads={leads}
      cell={growthCell}
    />
  );
}
