// The function bodies of a wasm module, taken out and put back.

const HEADER_BYTES = 8;
const CUSTOM_SECTION = 0;
const CODE_SECTION = 10;

class Reader {
  constructor(
    readonly bytes: Uint8Array,
    public offset = 0,
  ) {}

  /** An unsigned LEB128. */
  number(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.offset++];
      if (byte === undefined) throw new Error("the file is cut short");
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  }

  sized(): Uint8Array {
    const length = this.number();
    this.offset += length;
    return this.bytes.subarray(this.offset - length, this.offset);
  }
}

function encode(number: number): number[] {
  return number < 128 ? [number] : [(number % 128) + 128, ...encode(Math.floor(number / 128))];
}

function concatenate(parts: ArrayLike<number>[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

export function emptyModule(): Uint8Array {
  return new TextEncoder().encode("\0asm\x01\0\0\0");
}

/** The section has an empty name. */
export function withCustomSection(module: Uint8Array, content: Uint8Array): Uint8Array {
  return concatenate([module, [CUSTOM_SECTION], encode(content.length + 1), [0], content]);
}

/** Of a module that starts with what `withCustomSection` adds. */
export function firstCustomSection(module: Uint8Array): Uint8Array {
  return new Reader(module, HEADER_BYTES + 1).sized().subarray(1);
}

/** Reads a list in the form of a code section's content. */
export function readBodies(list: Uint8Array): Uint8Array[] {
  const reader = new Reader(list);
  return Array.from({ length: reader.number() }, () => reader.sized());
}

export function writeBodies(bodies: Uint8Array[]): Uint8Array<ArrayBuffer> {
  return concatenate([encode(bodies.length), ...bodies.flatMap((body) => [encode(body.length), body])]);
}

export function mapBodies(
  module: Uint8Array,
  change: (body: Uint8Array, index: number) => Uint8Array,
): Uint8Array<ArrayBuffer> {
  const reader = new Reader(module, HEADER_BYTES);
  while (reader.number() !== CODE_SECTION) reader.sized();
  const before = module.subarray(0, reader.offset);
  const code = writeBodies(readBodies(reader.sized()).map(change));
  return concatenate([before, encode(code.length), code, module.subarray(reader.offset)]);
}

/** Puts instructions between a body's locals and its own. */
export function withPrologue(body: Uint8Array, prologue: number[]): Uint8Array {
  const reader = new Reader(body);
  for (let groups = reader.number(); groups > 0; groups--) {
    reader.number();
    reader.number();
  }
  return concatenate([body.subarray(0, reader.offset), prologue, body.subarray(reader.offset)]);
}
