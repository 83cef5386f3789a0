import { signal } from "@preact/signals";
export const isHelpOpen = signal(false);
export function Help() {
  return null;
}
