// The table of pages. A new one is a component and a row here.
import type { ComponentType } from "preact";
import { CountersPage } from "../counters/page";
import { EventsPage } from "../events/page";
import { GcPage } from "../gc/page";
import { HeapPage } from "../heap/page";
import { JitPage } from "../jit/page";
import { LocksPage } from "../locks/page";
import { OverviewPage } from "../overview/page";
import { RequestsPage } from "../requests/page";
import { StacksPage } from "../stacks/page";
import { get } from "../state/location";
import { isSnapshotFile } from "../state/scope";

export interface Page {
  name: string;
  title: string;
  help: string;
  component: ComponentType;
}

const STACKS: Page = {
  name: "stacks",
  title: "Stacks",
  help: "What costs the most, and through which paths: CPU, waiting, allocation, memory and more",
  component: StacksPage,
};

const HEAP: Page = {
  name: "heap",
  title: "Heap",
  help: "What a heap snapshot holds, what keeps it alive, and what grew",
  component: HeapPage,
};

const PAGES: readonly [Page, ...Page[]] = [
  {
    name: "overview",
    title: "Overview",
    help: "What the trace holds, and what it can answer",
    component: OverviewPage,
  },
  STACKS,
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
  HEAP,
];

const SNAPSHOT_PAGES: readonly [Page, ...Page[]] = [HEAP, STACKS];

/** Those that the current file can have. */
export function pagesOfFile(): readonly [Page, ...Page[]] {
  return isSnapshotFile() ? SNAPSHOT_PAGES : PAGES;
}

export function currentPage(): Page {
  const pages = pagesOfFile();
  return pages.find((page) => page.name === get("page")) ?? pages[0];
}
