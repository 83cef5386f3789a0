// From collections to the code that caused them.
import { asNumber, asText, type Row } from "../api/rows";
import { toTable } from "../report/report";
import { inMenu, type Lead, rangeAround, rangeLead, toStacks } from "../state/leads";
import type { Changes } from "../state/location";
import { patternOfPart } from "../text/exact";

const LARGE_OBJECTS = { source: "alloc", view: "callers", focus: "LargeObject" };
const FOR_LARGE_OBJECTS = ["AllocLarge", "OutOfSpaceLOH"];

function processOf(row: Row): Changes {
  return { process: asText(row.pid), thread: null };
}

function allocationLead(scope: Changes, when = ""): Lead {
  const changes = toStacks({ source: "alloc" }, scope);
  return { label: `What was allocated ${when}`.trim(), link: "Allocations", changes };
}

function largeObjectLead(scope: Changes, when = ""): Lead {
  const changes = toStacks(LARGE_OBJECTS, scope);
  return { label: `Who allocated large objects ${when}`.trim(), link: "Large objects", changes };
}

/** The stacks that explain a trigger come first. */
function causeLeads(row: Row, scope: Changes, hasLargeObjects: boolean, when = ""): Lead[] {
  const reason = asText(row.reason);
  const allocation = allocationLead(scope, when);
  if (FOR_LARGE_OBJECTS.includes(reason) && hasLargeObjects)
    return [largeObjectLead(scope, when), inMenu(allocation)];
  if (!reason.startsWith("Induced")) return [allocation];
  const options = { source: "events", event: "GC/Triggered", where: `Reason=${reason}` };
  const changes = toStacks({ ...options, view: "tree" }, scope);
  return [{ label: "Who asked for a collection", link: "Caller", changes }, inMenu(allocation)];
}

export function collectionLeads(row: Row): Lead[] {
  const start = asNumber(row.start_ms);
  const end = start + Math.max(asNumber(row.pause_ms), asNumber(row.duration_ms));
  const since = asNumber(row.since_ms);
  const until = asNumber(row.until_ms);
  const isKnown = Number.isFinite(since);
  const before = { ...processOf(row), ...rangeAround(isKnown ? since : 0, until) };
  const when = isKnown ? "since the collection before" : "before this collection";
  // The pinned heap has the same triggers.
  const hasLargeObjects = !(asNumber(row.poh_allocated_bytes) > asNumber(row.loh_allocated_bytes));
  const during = { ...processOf(row), ...rangeAround(start, end) };
  return [
    ...causeLeads(row, before, hasLargeObjects, when),
    { label: "CPU during this collection", changes: toStacks({}, during) },
    rangeLead(start, end, "this collection"),
  ];
}

export function reasonLeads(row: Row): Lead[] {
  return causeLeads(row, processOf(row), true);
}

export function generationLeads(row: Row): Lead[] {
  const generation = typeof row.generation === "number" ? row.generation : null;
  const changes = { ...toTable("gc", "collections"), "gc.generation": generation };
  const label = "The collections of this generation";
  return row.count
    ? [{ label, link: "Collections", changes: { ...changes, ...processOf(row) } }]
    : [];
}

export function processLeads(row: Row): Lead[] {
  const changes = { ...toTable("gc", ""), ...processOf(row) };
  return [allocationLead(processOf(row)), { label: "Only this process", changes }];
}

export function finalizedLeads(row: Row): Lead[] {
  const type = asText(row.name);
  const options = { source: "alloc", view: "tree", only: patternOfPart(`Type ${type}`) };
  const changes = toStacks(options, processOf(row));
  return type
    ? [{ label: "Who allocated this type, as far as samples show", link: "Allocations", changes }]
    : [];
}

export function waitLeads(row: Row): Lead[] {
  const start = asNumber(row.start_ms);
  return [
    allocationLead({ ...processOf(row), thread: asText(row.tid) }, "by this thread"),
    rangeLead(start, start + asNumber(row.wait_ms), "this wait"),
  ];
}
