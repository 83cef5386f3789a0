// The table of pages. A new one is a component and a row here.
import type { ComponentType } from "preact";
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
    name: "stacks",
    title: "Stacks",
    help: "Which code costs the most: CPU, waiting, allocation, contention and more",
    component: StacksPage,
  },
];

export function currentPage(): Page {
  return PAGES.find((page) => page.name === get("page")) ?? PAGES[0];
}
