// From waits for locks to the code that waited, and to what their owners were doing.
import { asNumber, asText, type Row } from "../api/rows";
import { toTable } from "../report/report";
import { type Lead, rangeAround, rangeLead, toStacks } from "../state/leads";
import type { Changes } from "../state/location";

/** The view's name for the method of waits that began before the trace. */
const NO_METHOD = "START (not recorded)";

function contentionLead(label: string, options: Changes, scope: Changes): Lead {
  const changes = toStacks({ source: "contention", view: "tree", ...options }, scope);
  return { label, link: "Stacks", changes };
}

export function threadOf(row: Row): Changes {
  return { process: asText(row.pid), thread: asText(row.tid) };
}

export function methodLeads(row: Row): Lead[] {
  const options: Changes =
    row.name === NO_METHOD ? {} : { view: "callers", focus: asText(row.name) };
  return [
    contentionLead("The callers of this method's waits", options, { process: asText(row.pid) }),
  ];
}

export function lockLeads(row: Row): Lead[] {
  const lock = asText(row.lock);
  if (!lock) return methodLeads(row); // the view then tells locks apart by method
  return [
    contentionLead("The stacks that waited for this lock", { lock }, { process: asText(row.pid) }),
  ];
}

export function threadLeads(row: Row): [Lead, ...Lead[]] {
  return [
    contentionLead("The stacks on which this thread waited", {}, threadOf(row)),
    {
      label: "The locks that it waited for",
      changes: { ...toTable("locks", "locks"), ...threadOf(row) },
    },
  ];
}

export function ownerLeads(row: Row): Lead[] {
  const stacks = (source: string) => toStacks({ source, view: "tree" }, threadOf(row));
  if (!asText(row.tid)) return [];
  return [
    { label: "What this owner ran", link: "CPU", changes: stacks("cpu") },
    { label: "All of this owner's time", link: "Time", changes: stacks("thread-time") },
    { label: "What this owner waited for", changes: stacks("contention") },
  ];
}

export function intervalLeads(row: Row): [Lead, ...Lead[]] {
  const [from, to] = [asNumber(row.from_ms), asNumber(row.to_ms)];
  const changes = { ...toTable("locks", "threads"), ...rangeAround(from, to) };
  return [
    { label: "The threads that waited in this interval", link: "Threads", changes },
    contentionLead("The stacks that waited in this interval", {}, rangeAround(from, to)),
    rangeLead(from, to, "this interval"),
  ];
}
