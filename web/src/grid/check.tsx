// Rows that can be ticked. A key of the state lists those that are.
import type { ComponentChildren } from "preact";
import { getAll, go, toggled } from "../state/location";
import type { Action } from "../widgets/shortcuts";

export function checkAction(stateKey: string, value: string, on: string, off: string): Action {
  const label = getAll(stateKey).includes(value) ? off : on;
  return { label, key: "Space", run: () => go(toggled(stateKey, value)) };
}

interface CheckProps {
  stateKey: string;
  value: string;
  help?: string;
  children: ComponentChildren;
}

/** The keyboard stays with the grid, where `checkAction` does the same. */
export function Check({ stateKey, value, help, children }: CheckProps) {
  return (
    <label class="check" data-help={help}>
      <input
        type="checkbox"
        tabIndex={-1}
        checked={getAll(stateKey).includes(value)}
        onChange={() => go(toggled(stateKey, value))}
        onFocus={(event) => event.currentTarget.closest<HTMLElement>(".grid")?.focus()}
      />
      {children}
    </label>
  );
}
