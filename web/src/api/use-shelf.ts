// Presets and notes, which the server keeps in the user's folders.
import { useEffect, useState } from "preact/hooks";
import { fileIndex } from "../state/scope";
import { announceFailure } from "../state/status";
import { call } from "./client";
import type { SavedItem, Shelf, ShelfRequest } from "./protocol";

export interface Shelved {
  items: readonly SavedItem[];
  /** These give false if the change was not stored, and have then said why. */
  put: (item: SavedItem) => Promise<boolean>;
  remove: (name: string) => Promise<boolean>;
}

export function useShelf(shelf: Shelf): Shelved {
  const [items, setItems] = useState<SavedItem[]>([]);
  const file = fileIndex();
  const change = async (request: Pick<ShelfRequest, "put" | "remove">) => {
    try {
      setItems((await call<{ items: SavedItem[] }>("shelf", { shelf, file, ...request })).items);
      return true;
    } catch (error) {
      announceFailure(error);
      return false;
    }
  };
  useEffect(() => void change({}), [shelf, file]);
  return { items, put: (put) => change({ put }), remove: (remove) => change({ remove }) };
}
