// Files in and out: the picker, drops and downloads.

const LARGEST_MB = 32;

/** Mirrors `ReadFiles` in src/app/model/opening.rs. */
export interface ReadFiles {
  files: { name: string; text: string }[];
  failures: string[];
}

type Receive = (read: ReadFiles) => void;

export function pickFiles(multiple: boolean, receive: Receive): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple });
  input.addEventListener("change", () => readAll(input.files).then(receive));
  input.click();
}

/** A file that is dropped on the manifest, or on an embed, is a manifest. Anywhere else it is a schema. */
export function acceptDrops(receiveSchemas: Receive, receiveManifests: Receive): void {
  const onFiles = (type: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) => {
    const listener = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // The browser would open the file in place of the page, and CodeMirror would misread UTF-16.
      event.preventDefault();
      event.stopPropagation();
      handle(event);
    };
    addEventListener(type, listener, { capture: true });
  };
  const isOnManifest = ({ target }: DragEvent) =>
    target instanceof Element && !!target.closest("#input, [data-embed]");
  const { dataset } = document.body;
  onFiles("dragover", (event) => {
    dataset.drop = isOnManifest(event) ? "Drop to open as the manifest" : "Drop to add to the schemas";
  });
  onFiles("dragleave", () => delete dataset.drop);
  onFiles("drop", (event) => {
    delete dataset.drop;
    readAll(event.dataTransfer?.files).then(isOnManifest(event) ? receiveManifests : receiveSchemas);
  });
}

export function download(name: string, text: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

async function readAll(list: FileList | null | undefined): Promise<ReadFiles> {
  const read: ReadFiles = { files: [], failures: [] };
  for (const file of Array.from(list ?? [])) {
    const fail = (reason: string) => read.failures.push(`${file.name} was not opened: ${reason}.`);
    if (file.size > LARGEST_MB * 1e6) {
      fail(`it is larger than ${LARGEST_MB} MB`);
      continue;
    }
    const bytes = await file.arrayBuffer().catch(() => undefined);
    const text = bytes && decode(new Uint8Array(bytes));
    if (text !== undefined) read.files.push({ name: file.name, text });
    else fail(bytes ? "it is not text in UTF-8 or UTF-16" : "it is a folder, or cannot be read");
  }
  return read;
}

/** Without a byte order mark, UTF-16 shows in the zero byte of the first character. */
function decode(bytes: Uint8Array): string | undefined {
  const [first, second] = bytes;
  const encoding =
    first === 0xfe || first === 0 ? "utf-16be" : first === 0xff || second === 0 ? "utf-16le" : "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return text.includes("\0") ? undefined : text.replace(/\r\n?/g, "\n");
  } catch {
    return undefined;
  }
}
