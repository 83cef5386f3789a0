// Light or dark: as the system prefers, until the user chooses.
import { signal } from "@preact/signals";

const system = matchMedia("(prefers-color-scheme: dark)");

function apply(): string {
  const name = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
  document.documentElement.dataset.theme = name;
  return name;
}

export const theme = signal(apply());

system.addEventListener("change", () => {
  theme.value = apply();
});

export function switchTheme(): void {
  localStorage.setItem("theme", theme.value === "dark" ? "light" : "dark");
  theme.value = apply();
}

/** The value of a custom property of theme.css, for a canvas. */
export function themeValue(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

export function seriesColour(index: number): string {
  return `series-${index % 6}`;
}
