// The table of pages. A new one is a component and a row here.
import type { ComponentType } from "preact";
import { CountersPage } from "../counters/page";
import { EventsPage } from "../events/page";
import { GcPage } from "../gc/page";
import { JitPage } from "../jit/page";
import { LocksPage } from "../locks/page";
import { OverviewPage } from "../overview/page";
import { RequestsPage } from "../requests/page";
import { StacksPage } from "../stacks/page";
import { get } from "../state/location";

export interface Page {
  name: string;
  title: string;
  help: string;
  component: ComponentType;
}

export const PAGES: readonly [Page, ...Page[]] = [
  {
    name: "overview",
    title: "Overview",
    help: "What the trace holds, and what it can answer",
    component: OverviewPage,
  },
  {
    name: "stacks",
    title: "Stacks",
    help: "Which code costs the most: CPU, waiting, allocation, contention and more",
    component: StacksPage,
  },
  {
    name: "gc",
    title: "GC",
    help: "Why and for how long the garbage collector paused",
    component: GcPage,
  },
  {
    name: "jit",
    title: "JIT",
    help: "What was compiled, why, and how long it took",
    component: JitPage,
  },
  {
    name: "locks",
    title: "Locks",
    help: "Who waited for which lock, and deadlocks",
    component: LocksPage,
  },
  {
    name: "requests",
    title: "Requests",
    help: "Rate and latency of requests, and what the slow ones were doing",
    component: RequestsPage,
  },
  {
    name: "counters",
    title: "Counters",
    help: "EventCounters and metrics over time",
    component: CountersPage,
  },
  {
    name: "events",
    title: "Events",
    help: "Every event, with its fields",
    component: EventsPage,
  },
];

export function currentPage(): Page {
  return PAGES.find((page) => page.name === get("page")) ?? PAGES[0];
}
