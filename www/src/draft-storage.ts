// Where the draft is kept. One that fits is in localStorage, which can still be written as a tab closes.
// A larger one is in IndexedDB, and localStorage holds its key. Either way other tabs hear of each change.

import { createStore, del, get, set } from "idb-keyval";

export const KEY = "kubecompat.draft";
/** In characters. The five million of localStorage are for the whole origin, which may be a docs site. */
const LARGEST_INLINE = 500_000;
const POINTER = /^\{"format":2,"key":"([\w.]+)"\}$/;

const database = createStore("kubecompat", "drafts");

/** What localStorage holds. Throws where storage is blocked. */
export function currentEntry(): string | null {
  return localStorage.getItem(KEY);
}

/** The draft that an entry stands for. One that is lost comes as its entry, which no reader takes for a draft. */
export async function read(entry: string | null): Promise<string | undefined> {
  const key = entry?.match(POINTER)?.[1];
  return (key && (await get<string>(key, database))) || (entry ?? undefined);
}

/** Takes the place of `expected`. Gives the new entry, or nothing if another tab has written meanwhile. */
export async function write(text: string, expected: string | null): Promise<string | undefined> {
  let entry = text;
  if (text.length > LARGEST_INLINE) {
    const key = `${Date.now()}.${Math.random().toString(36).slice(2)}`;
    await set(key, text, database);
    entry = JSON.stringify({ format: 2, key });
  }
  let unused: string | null = entry;
  try {
    if (currentEntry() !== expected) return undefined;
    localStorage.setItem(KEY, entry);
    unused = expected;
    return entry;
  } finally {
    const key = unused?.match(POINTER)?.[1];
    if (key !== undefined) del(key, database).catch(() => {});
  }
}
