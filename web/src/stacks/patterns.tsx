// The boxes that group, fold and filter stacks, and the presets that fill them.
import { useState } from "preact/hooks";
import type { SavedItem } from "../api/protocol";
import { type Shelved, useShelf } from "../api/use-shelf";
import { choicesOf } from "../state/catalog";
import { argumentsOf, type Changes, getAll, go } from "../state/location";
import { announce } from "../state/status";
import { titleOfName } from "../text/format";
import { Select, TextBox } from "../widgets/controls";
import { IconButton } from "../widgets/icon";
import { Modal } from "../widgets/modal";
import { useShortcuts } from "../widgets/shortcuts";
import { cleared, currentSource, isOfHeap, option, options, PATTERN_OPTIONS } from "./options";

const MERGE = "merge-threads";
const LEAST_FOLD_PERCENT = 0.2;
const SAVED = "saved:";
const FOLD_STEP = 1.6; // as in PerfView

function patternState(): string {
  const pairs = argumentsOf("stacks", PATTERN_OPTIONS).map(([name, value]) => [
    `stacks.${name}`,
    value,
  ]);
  return String(new URLSearchParams(pairs));
}

function changesOf(preset: SavedItem): Changes {
  const state = new URLSearchParams(preset.state);
  return options(
    Object.fromEntries(PATTERN_OPTIONS.map((name) => [name, state.getAll(`stacks.${name}`)])),
  );
}

interface SavingProps {
  shelf: Shelved;
  onClose: () => void;
}

function SavePreset({ shelf, onClose }: SavingProps) {
  const [name, setName] = useState("");
  const isTaken = shelf.items.some((item) => item.name === name.trim());
  const save = async (event: Event) => {
    event.preventDefault();
    if (!(await shelf.put({ name: name.trim(), state: patternState(), text: "" }))) return;
    announce("Saved the preset.");
    onClose();
  };
  return (
    <Modal title="Saved presets" onClose={onClose}>
      <p class="muted">A preset keeps the pattern boxes as they are now, for use with any trace.</p>
      <form class="preset-form" onSubmit={save}>
        <label class="box box-text">
          <span>Name</span>
          <input
            type="text"
            value={name}
            autofocus
            onInput={(event) => setName(event.currentTarget.value)}
          />
        </label>
        <button type="submit" class="primary" disabled={!name.trim()}>
          {isTaken ? "Replace" : "Save"}
        </button>
      </form>
      {shelf.items.map((item) => (
        <div key={item.name} class="preset-form">
          <span class="spacer">{item.name}</span>
          <button
            type="button"
            aria-label={`Delete ${item.name}`}
            onClick={() => shelf.remove(item.name)}
          >
            Delete
          </button>
        </div>
      ))}
    </Modal>
  );
}

export function Patterns() {
  const shelf = useShelf("presets");
  const [isSaving, setIsSaving] = useState(false);
  const presets = getAll("stacks.preset");
  const [grouping, merging] = [
    presets.filter((name) => name !== MERGE),
    presets.filter((name) => name === MERGE),
  ];
  const saved = shelf.items.find((item) => item.state && item.state === patternState());
  const choose = (value: string) => {
    const item = shelf.items.find((each) => SAVED + each.name === value);
    const left = saved ? cleared(PATTERN_OPTIONS) : {};
    go(item ? changesOf(item) : options({ ...left, preset: [value, ...merging].filter(Boolean) }));
  };
  const setFold = (percent: number) =>
    go(
      options({
        "fold-percent":
          percent >= LEAST_FOLD_PERCENT ? Number(Math.min(percent, 100).toPrecision(2)) : null,
      }),
    );
  const foldPercent = Number(option("fold-percent"));
  useShortcuts([
    { label: "Fold more", key: "F7", run: () => setFold(foldPercent * FOLD_STEP || 1) },
    { label: "Fold less", key: "Shift+F7", run: () => setFold(foldPercent / FOLD_STEP) },
    {
      label: "Fold nothing",
      key: "Alt+X",
      run: () => go(options(cleared(["fold", "fold-percent"]))),
    },
  ]);
  return (
    <div class="toolbar patterns">
      <Select
        label="Preset"
        value={saved ? SAVED + saved.name : grouping.join(", ")}
        options={[
          {
            value: "",
            label: "None",
            help: "Ready-made groups. “My code” hides what you cannot change.",
          },
          ...choicesOf("stacks", "preset")
            .filter(({ name }) => name !== MERGE)
            .map(({ name, summary }) => ({ value: name, label: titleOfName(name), help: summary })),
          ...shelf.items.map(({ name }) => ({ value: SAVED + name, label: `Saved: ${name}` })),
        ]}
        onChoose={choose}
      />
      <TextBox
        stateKey="stacks.group"
        label="Group"
        help="Renames frames: PATTERN->NAME is one row, and PATTERN=>NAME has a row for each way into it"
      />
      <TextBox
        stateKey="stacks.fold"
        label="Fold"
        help="Charges the frames that match to their callers"
      />
      <TextBox
        stateKey="stacks.fold-percent"
        label="Fold %"
        isNumber
        help="Folds the names that cost less than this share"
      />
      <TextBox
        stateKey="stacks.include"
        label="Include"
        help="Keeps the stacks that match all of these patterns, which “;” separates"
      />
      <TextBox
        stateKey="stacks.exclude"
        label="Exclude"
        help="Drops the stacks that match any of these patterns, which “;” separates"
      />
      {currentSource() === "heap" && (
        <TextBox
          stateKey="stacks.priority"
          label="Priority"
          help="Which of its holders an object is charged to: PATTERN->NUMBER, the highest first"
        />
      )}
      {!isOfHeap() && (
        <label class="toggle" data-help="Shows all threads of a process as one">
          <input
            type="checkbox"
            checked={merging.length > 0}
            onChange={(event) =>
              go(options({ preset: event.currentTarget.checked ? [...grouping, MERGE] : grouping }))
            }
          />
          Merge threads
        </label>
      )}
      <IconButton icon="save" label="Save as a preset" onClick={() => setIsSaving(true)} />
      {isSaving && <SavePreset shelf={shelf} onClose={() => setIsSaving(false)} />}
    </div>
  );
}
