// The width of text in a grid's font, which differs from system to system.

const widths = new Map<string, number>();

// A canvas cannot measure tabular figures, so the page lays each character out once.
function characterPixels(character: string): number {
  const probe = document.createElement("span");
  probe.className = "grid-probe";
  probe.textContent = character;
  document.body.append(probe);
  const { width } = probe.getBoundingClientRect();
  probe.remove();
  widths.set(character, width);
  return width;
}

export function textPixels(text: string): number {
  let pixels = 0;
  for (const character of text) pixels += widths.get(character) ?? characterPixels(character);
  return pixels;
}
