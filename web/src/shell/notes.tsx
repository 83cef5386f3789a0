// Notes on a trace. Each links to the view in which it was written.

import { type Signal, signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { SavedItem } from "../api/protocol";
import { useShelf } from "../api/use-shelf";
import { get, href, rememberedRow } from "../state/location";
import { fileIndex } from "../state/scope";
import { focusMain } from "../widgets/focus";
import { IconButton } from "../widgets/icon";
import { runByKey } from "../widgets/shortcuts";
import { pagesOfFile } from "./pages";
import "./notes.css";

export const areNotesOpen = signal(false);

/** By file. They outlive the pane, so that closing that loses nothing. */
const drafts = new Map<number, Signal<string>>();

/** The trace may have another place among the open files than it had then. */
function linkOf(note: SavedItem): { href: string; title: string } {
  const state = new URLSearchParams(note.state);
  if (get("file")) state.set("file", get("file"));
  const pages = pagesOfFile();
  const page = pages.find(({ name }) => name === state.get("page")) ?? pages[0];
  return { href: `#${state}`, title: page.title };
}

export function Notes() {
  const shelf = useShelf("notes");
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    box.current?.focus();
    return focusMain;
  }, []);
  const draft = drafts.get(fileIndex()) ?? signal("");
  drafts.set(fileIndex(), draft);
  const close = () => {
    areNotesOpen.value = false;
  };
  const save = async () => {
    const note = {
      name: new Date().toISOString(),
      state: href({ file: null, row: rememberedRow() || null }).slice(1),
      text: draft.value.trim(),
    };
    if (note.text && (await shelf.put(note))) draft.value = "";
  };
  const remove = (note: SavedItem) => confirm("Delete this note?") && shelf.remove(note.name);
  return (
    <aside class="notes-pane" aria-label="Notes">
      <header>
        <h2>Notes</h2>
        <IconButton icon="close" label="Close the notes" onClick={close} />
      </header>
      <textarea
        ref={box}
        rows={3}
        value={draft}
        aria-label="New note"
        placeholder="What did you find here?"
        onInput={(event) => {
          draft.value = event.currentTarget.value;
        }}
        onKeyDown={(event) =>
          runByKey(
            [
              { label: "Save", key: "Ctrl+Enter", run: save },
              { label: "Close", key: "Escape", run: close },
            ],
            event,
          )
        }
      />
      <button type="button" class="primary" disabled={!draft.value.trim()} onClick={save}>
        Save with this view
      </button>
      {shelf.items.toReversed().map((note) => (
        <article key={note.name}>
          <p>{note.text}</p>
          <footer>
            <a href={linkOf(note).href}>Show in {linkOf(note).title}</a>
            <time class="muted spacer" dateTime={note.name}>
              {new Date(note.name).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}
            </time>
            <IconButton icon="close" label="Delete the note" onClick={() => remove(note)} />
          </footer>
        </article>
      ))}
    </aside>
  );
}
