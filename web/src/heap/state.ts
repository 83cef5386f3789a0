// The heap page's state, the questions that it makes, and where its rows lead.
import type { Argument, Question } from "../api/protocol";
import { asText, type Row } from "../api/rows";
import { type Lead, toStacks } from "../state/leads";
import { argumentsOf, type Changes, freshPage, get } from "../state/location";
import { question } from "../state/scope";

export function heapQuestion(view: string, args: readonly Argument[] = []): Question {
  const chosen: Argument[] = view === "types" ? [] : [["view", view]];
  return question("heap", [...chosen, ...args, ...argumentsOf("heap", ["snapshot"])], ["process"]);
}

/** The changes that show a tab of the same snapshot, with these options and no others. */
export function toHeap(tab: string, options: Changes = {}): Changes {
  return freshPage("heap", { snapshot: get("heap.snapshot"), tab, ...options });
}

export function toHeapStacks(source: string, options: Changes): Changes {
  const wholeTime = { from: null, to: null, thread: null };
  return toStacks({ source, snapshot: get("heap.snapshot"), ...options }, wholeTime);
}

export function typeLeads(row: Row): Lead[] {
  const type = asText(row.name);
  return [
    { label: "What holds this type", link: "Holders", changes: toHeap("holders", { type }) },
    { label: "Its objects", link: "Objects", changes: toHeap("objects", { type }) },
  ];
}

export function objectLeads(row: Row): Lead[] {
  const changes = toHeap("objects", { object: asText(row.id) });
  return [
    { label: "What refers to this, and what it refers to", link: "Open", changes },
    { label: "What holds its type", changes: toHeap("holders", { type: asText(row.name) }) },
  ];
}
