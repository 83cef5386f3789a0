// A heap snapshot: what it holds, what keeps that alive, and what grew.
import { choicesOf, parameterOf } from "../state/catalog";
import { argumentsOf, get, go } from "../state/location";
import { isSnapshotFile } from "../state/scope";
import { Select, Tabs, TextBox } from "../widgets/controls";
import { Growth, GrowthControls } from "./growth";
import { HeapList } from "./list";
import { Holders, OneObject } from "./neighbours";
import { HeapOverview } from "./overview";
import { heapQuestion, objectLeads, toHeap, typeLeads } from "./state";
import "../report/report.css";
import "./page.css";

function list(view: string, filters: string[], order: string, leads = typeLeads) {
  return () => (
    <HeapList
      label={view}
      question={heapQuestion(view, argumentsOf("heap", filters))}
      {...{ order, leads }}
    />
  );
}

const TABS = [
  { name: "", title: "Overview", help: "Who holds the most", Body: HeapOverview },
  {
    name: "types",
    title: "Types",
    help: "The objects and bytes of each type, by generation",
    Body: list("types", ["type", "generation"], "bytes"),
  },
  {
    name: "retained",
    title: "Retained",
    help: "What freeing each type or root would release",
    Body: list("retained", ["type"], "retained_bytes"),
  },
  {
    name: "holders",
    title: "Holders",
    help: "The paths from roots to a type, and the types around it",
    Body: Holders,
  },
  {
    name: "objects",
    title: "Objects",
    help: "Single objects, each of which leads to its referrers",
    Body: list("objects", ["type"], "retained_bytes", objectLeads),
  },
  { name: "growth", title: "Growth", help: "What grew between snapshots", Body: Growth },
] as const;

function GenerationChoice() {
  const names = ["", ...choicesOf("heap", "generation").map(({ name }) => name)];
  return (
    <Select
      label="Generation"
      value={get("heap.generation")}
      options={names.map((value) => ({ value, label: value || "all" }))}
      onChoose={(value) => go({ "heap.generation": value })}
    />
  );
}

export function HeapPage() {
  const tab = TABS.find(({ name }) => name === get("heap.tab")) ?? TABS[0];
  const isObject = tab.name === "objects" && get("heap.object");
  const tabs = TABS.map(({ name, title, help }) => ({
    label: title,
    help,
    changes: toHeap(name),
    isCurrent: name === tab.name,
  }));
  return (
    <>
      <div class="toolbar report-toolbar heap-toolbar">
        <Tabs label="Tables" tabs={tabs} />
        <span class="spacer" />
        {tab.name === "growth" && <GrowthControls />}
        {tab.name === "types" && <GenerationChoice />}
        {isObject ? (
          <TextBox stateKey="heap.object" label="Object" help="Its id, or its address as 0x…" />
        ) : (
          tab.name && <TextBox stateKey="heap.type" label="Type" help="A name or a pattern" />
        )}
        {!isSnapshotFile() && (
          <TextBox
            stateKey="heap.snapshot"
            label="Snapshot"
            help={parameterOf("heap", "snapshot")?.summary}
            placeholder="last"
            isNumber
          />
        )}
      </div>
      {isObject ? <OneObject /> : <tab.Body />}
    </>
  );
}
