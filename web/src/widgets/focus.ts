/** Gives the keyboard to the page's main table or graph, or else to the start of the page. */
export function focusMain(): void {
  const stops = document.querySelectorAll<HTMLElement>("main, main .grid.fills, main .flame");
  stops[stops.length - 1]?.focus({ preventScroll: true });
}
