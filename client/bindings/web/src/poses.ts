import type { Memory } from "./memory.js";
import { VIEW_SIZE } from "./structs.js";

/** Actors side by side, for drawing. The first `count` entries are filled. An array is replaced only to grow. */
export class Poses {
  count = 0;
  ids = new Uint32Array();
  /** Among the types of the game's description. */
  typeIndices = new Uint16Array();
  levels = new Uint8Array();
  isOwned = new Uint8Array();
  /** x, y and z for each. */
  positions = new Float64Array();
  yaws = new Float32Array();
  pitches = new Float32Array();

  /** @internal `read` fills up to that many views, and says how many there are. */
  fill(memory: Memory, read: (views: number, capacity: number) => number): this {
    return memory.scope(() => {
      const capacity = this.ids.length;
      const views = memory.lend(VIEW_SIZE * capacity);
      this.count = read(views, capacity);
      if (this.count > capacity) return this.#grow(Math.ceil(this.count * 1.25)).fill(memory, read);
      const { view } = memory;
      for (let i = 0, at = views; i < this.count; ++i, at += VIEW_SIZE) {
        this.ids[i] = view.getUint32(at, true);
        this.typeIndices[i] = view.getUint16(at + 4, true);
        this.levels[i] = view.getUint8(at + 6);
        this.isOwned[i] = view.getUint8(at + 7);
        for (let axis = 0; axis < 3; ++axis) this.positions[3 * i + axis] = view.getFloat64(at + 16 + 8 * axis, true);
        this.yaws[i] = view.getFloat64(at + 40, true);
        this.pitches[i] = view.getFloat64(at + 48, true);
      }
      return this;
    });
  }

  #grow(capacity: number): this {
    this.ids = new Uint32Array(capacity);
    this.typeIndices = new Uint16Array(capacity);
    this.levels = new Uint8Array(capacity);
    this.isOwned = new Uint8Array(capacity);
    this.positions = new Float64Array(3 * capacity);
    this.yaws = new Float32Array(capacity);
    this.pitches = new Float32Array(capacity);
    return this;
  }
}
