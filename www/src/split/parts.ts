// The engine comes in two parts, so that the first result need not wait for all of it. The first is the whole
// module, with a trap in place of each function that common manifests do not reach. The rest holds those
// functions in a custom section: as a wasm file, it is compressed by every server that compresses the first.
// Both files end in the same stamp.

import {
  emptyModule,
  firstCustomSection,
  mapBodies,
  readBodies,
  withCustomSection,
  writeBodies,
} from "./wasm-code";

export const FIRST = "worker_bg.wasm";
export const REST = "worker_rest.wasm";

/** No locals, `unreachable`, `end`. */
const TRAP = Uint8Array.of(0, 0, 11);
const STAMP_BYTES = 16;

export function split(whole: Uint8Array, comesFirst: (index: number) => boolean, digest: Uint8Array) {
  const stamp = digest.subarray(0, STAMP_BYTES);
  const later: Uint8Array[] = [];
  const first = mapBodies(whole, (body, index) => {
    later.push(comesFirst(index) ? new Uint8Array() : body);
    return comesFirst(index) ? body : TRAP;
  });
  const rest = withCustomSection(emptyModule(), writeBodies(later));
  return { first: withCustomSection(first, stamp), rest: withCustomSection(rest, stamp) };
}

/** The module as the compiler wrote it. */
export function join(first: Uint8Array, rest: Uint8Array): Uint8Array<ArrayBuffer> {
  const stampOf = (file: Uint8Array) => file.subarray(-STAMP_BYTES).join();
  if (stampOf(first) !== stampOf(rest)) throw new Error("it is not of this build");
  const later = readBodies(firstCustomSection(rest));
  return mapBodies(first, (body, index) => (later[index]?.length ? later[index] : body));
}
