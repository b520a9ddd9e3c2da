// The library's memory: reading it, and lending it arguments for the length of a call.
import type { Native } from "./throng.js";
import type { Vector } from "./types.js";

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export class Memory {
  readonly native: Native;
  #heap: Uint8Array;
  #view: DataView;
  #lent: number[] = [];

  constructor(native: Native) {
    this.native = native;
    this.#heap = native.HEAPU8;
    this.#view = new DataView(native.HEAPU8.buffer);
  }

  /** Any call may grow the memory, and so replace this. */
  get view(): DataView {
    if (this.#heap !== this.native.HEAPU8) {
      this.#heap = this.native.HEAPU8;
      this.#view = new DataView(this.#heap.buffer);
    }
    return this.#view;
  }

  u32(at: number): number {
    return this.view.getUint32(at, true);
  }

  f64(at: number): number {
    return this.view.getFloat64(at, true);
  }

  vector(at: number): Vector {
    return { x: this.f64(at), y: this.f64(at + 8), z: this.f64(at + 16) };
  }

  /** Up to its zero, unless there is a size. */
  text(at: number, size?: number): string {
    const heap = this.native.HEAPU8;
    return at === 0 ? "" : decoder.decode(heap.subarray(at, size === undefined ? heap.indexOf(0, at) : at + size));
  }

  setU32(at: number, number: number): void {
    this.view.setUint32(at, number, true);
  }

  setVector(at: number, { x, y, z }: Vector): void {
    [x, y, z].forEach((axis, index) => this.view.setFloat64(at + 8 * index, axis, true));
  }

  /** Whatever is lent during the work is freed after it. */
  scope<T>(work: () => T): T {
    const first = this.#lent.length;
    try {
      return work();
    } finally {
      while (this.#lent.length > first) this.native._free(this.#lent.pop() ?? 0);
    }
  }

  /** It is filled with zeros. */
  lend(size: number): number {
    const at = this.native._malloc(Math.max(size, 1)) >>> 0;
    if (at === 0) throw new RangeError(`Throng has no memory for ${size} bytes`);
    this.#lent.push(at);
    this.native.HEAPU8.fill(0, at, at + size);
    return at;
  }

  /** A zero follows them. */
  lendBytes(bytes: Uint8Array): number {
    const at = this.lend(bytes.length + 1);
    this.native.HEAPU8.set(bytes, at);
    return at;
  }

  lendText(text: string | null | undefined): number {
    return text === null || text === undefined ? 0 : this.lendBytes(encoder.encode(text));
  }

  lendSizedText(text: string): [at: number, size: number] {
    const bytes = encoder.encode(text);
    return [this.lendBytes(bytes), bytes.length];
  }

  lendVectors(vectors: readonly Vector[]): number {
    const at = this.lend(24 * vectors.length);
    vectors.forEach((vector, index) => this.setVector(at + 24 * index, vector));
    return at;
  }
}
