// The keys and the pattern language, on one sheet.
import { signal } from "@preact/signals";
import { catalog } from "../state/catalog";
import { Modal } from "../widgets/modal";
import "./help.css";

export const isHelpOpen = signal(false);

const SECTIONS: Record<string, [keys: string, meaning: string][]> = {
  Everywhere: [
    ["1 to 8", "Go to a page"],
    ["Alt+Left", "Undo: the browser's Back"],
    ["T", "Type a time range"],
    ["Z, Shift+Z", "Zoom the timeline in or out"],
    ["X, Shift+X", "Clear the time range, or all"],
    ["Escape", "Leave a box"],
    ["F2", "Notes"],
  ],
  Tables: [
    ["Up, Down", "Move; with Shift, select rows"],
    ["Enter", "Go on from the row"],
    ["M", "The row's menu, with its keys"],
    ["Ctrl+C", "Copy the rows as text"],
    ["Right, Left", "Expand or collapse"],
    ["Alt+R", "Set the time range"],
    ["Space", "Tick a kind or a counter"],
    ["Alt+S", "Stacks of the selected events"],
  ],
  Stacks: [
    ["Alt+I, Alt+E", "Include or exclude"],
    ["Alt+G, Alt+U", "Group or ungroup"],
    ["Ctrl+D", "Drill into"],
    ["F10, Shift+F10", "Callers or callees"],
    ["Ctrl+F, F3", "Find, and find the next"],
    ["F7, Shift+F7", "Raise or lower Fold %"],
    ["Ctrl+Alt+F, Alt+X", "Fold it, or fold nothing"],
    ["Alt+C, Alt+N, Alt+T", "Show it in another view"],
  ],
};

export function Help() {
  if (!isHelpOpen.value) return null;
  const close = () => {
    isHelpOpen.value = false;
  };
  return (
    <Modal title="Keys and patterns" onClose={close}>
      <div class="help">
        {Object.entries(SECTIONS).map(([title, keys]) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {keys.map(([key, meaning]) => [
                <dt key={key}>
                  <kbd>{key}</kbd>
                </dt>,
                <dd key={meaning}>{meaning}</dd>,
              ])}
            </dl>
          </section>
        ))}
        <pre>
          {catalog.value.views
            .find((view) => view.name === "stacks")
            ?.details?.replace(/^An ID.*/ms, "")}
        </pre>
      </div>
    </Modal>
  );
}
