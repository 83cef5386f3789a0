import { signal } from "@preact/signals";
export const areNotesOpen = signal(false);
export function Notes() {
  return null;
}
