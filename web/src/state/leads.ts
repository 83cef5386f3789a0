// Where a figure leads: the page and the scope that answer the next question about it.
import type { Action } from "../widgets/shortcuts";
import { type Changes, freshPage, go } from "./location";

export interface Lead {
  label: string;
  /** A word or two for a link in the row. Without them, only the row's menu has it. */
  link?: string;
  key?: string;
  changes: Changes;
}

export function inMenu(lead: Lead): Lead {
  return { ...lead, link: undefined };
}

/** `scope` changes keys such as "from" and "thread"; those that it does not name stay. */
export function toStacks(options: Changes, scope: Changes = {}): Changes {
  return { ...freshPage("stacks", options), ...scope };
}

/** The range that holds both moments, rounded outward to the microsecond. */
export function rangeAround(fromMs: number, toMs: number): Changes {
  return { from: Math.max(Math.floor(fromMs * 1000), 0) / 1000, to: Math.ceil(toMs * 1000) / 1000 };
}

export function rangeLead(fromMs: number, toMs: number, what: string): Lead {
  return { label: `Set time range to ${what}`, key: "Alt+R", changes: rangeAround(fromMs, toMs) };
}

/** Enter follows the first. */
export function leadActions(leads: readonly Lead[]): Action[] {
  return leads.map(({ label, key, changes }, i) => ({
    label,
    key: i === 0 ? "Enter" : key,
    run: () => go(changes),
  }));
}
