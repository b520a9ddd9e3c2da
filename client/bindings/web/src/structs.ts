// The structs of throng.h, to and from plain objects. The offsets are those of 32-bit WebAssembly.
import type { Memory } from "./memory.js";
import type { ActorView, Hit, JoinProgress, Level, Montage, Pose, Target, Value } from "./types.js";

export const VALUE_SIZE = 64;
export const VIEW_SIZE = 56;

const Kind = { none: 0, bool: 1, int: 2, number: 3, text: 4, vector: 5, actor: 6, list: 7, record: 8 } as const;
// The library takes no deeper value, and an object may hold itself.
const MAX_DEPTH = 16;

function readEach<T>(first: number, count: number, size: number, read: (at: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => read(first + size * index));
}

export function readValue(memory: Memory, at: number): Value {
  const items = <T>(read: (item: number) => T): T[] => readEach(memory.u32(at + 60), memory.u32(at + 4), VALUE_SIZE, read);
  switch (memory.u32(at)) {
    case Kind.bool:
      return memory.u32(at + 16) !== 0;
    case Kind.int:
    case Kind.actor:
      return memory.u32(at + 16) + (memory.u32(at + 20) | 0) * 2 ** 32;
    case Kind.number:
      return memory.f64(at + 24);
    case Kind.text:
      return memory.text(memory.u32(at + 56), memory.u32(at + 4));
    case Kind.vector:
      return memory.vector(at + 32);
    case Kind.list:
      return items((item) => readValue(memory, item));
    case Kind.record:
      return Object.fromEntries(items((item) => [memory.text(memory.u32(item + 8)), readValue(memory, item)]));
    default:
      return null;
  }
}

function writeValue(memory: Memory, at: number, value: Value, depth: number): void {
  if (typeof value === "boolean" || (typeof value === "number" && Number.isSafeInteger(value))) {
    memory.setU32(at, typeof value === "boolean" ? Kind.bool : Kind.int);
    memory.view.setBigInt64(at + 16, BigInt(value), true);
  } else if (typeof value === "number") {
    memory.setU32(at, Kind.number);
    memory.view.setFloat64(at + 24, value, true);
  } else if (typeof value === "string") {
    const [text, size] = memory.lendSizedText(value);
    memory.setU32(at, Kind.text);
    memory.setU32(at + 4, size);
    memory.setU32(at + 56, text);
  } else if (typeof value !== "object" || depth === MAX_DEPTH) {
    throw new TypeError(depth === MAX_DEPTH ? "the value nests too deeply" : `a value cannot be ${typeof value}`);
  } else if (value !== null) {
    const isList = Array.isArray(value);
    const entries: [string, Value][] = isList
      ? Array.from(value as Value[], (item) => ["", item])
      : Object.entries(value).filter(([, field]) => field !== undefined);
    const items = memory.lend(VALUE_SIZE * entries.length);
    memory.setU32(at, isList ? Kind.list : Kind.record);
    memory.setU32(at + 4, entries.length);
    memory.setU32(at + 60, items);
    entries.forEach(([name, item], index) => {
      if (!isList) memory.setU32(items + VALUE_SIZE * index + 8, memory.lendText(name));
      writeValue(memory, items + VALUE_SIZE * index, item, depth + 1);
    });
  }
}

export function lendValues(memory: Memory, values: readonly Value[]): number {
  const first = memory.lend(VALUE_SIZE * values.length);
  values.forEach((value, index) => writeValue(memory, first + VALUE_SIZE * index, value, 0));
  return first;
}

export function readPose(memory: Memory, at: number): Pose {
  return { position: memory.vector(at), yaw: memory.f64(at + 24), pitch: memory.f64(at + 32) };
}

export function lendPose(memory: Memory, { position, yaw, pitch }: Pose): number {
  return memory.lendVectors([position, { x: yaw, y: pitch, z: 0 }]);
}

export function readTarget(memory: Memory, at: number): Required<Target> {
  const vectors = (offset: number) => readEach(memory.u32(at + offset), memory.u32(at + offset + 12), 24, (item) => memory.vector(item));
  return {
    actors: readEach(memory.u32(at), memory.u32(at + 12), 4, (item) => memory.u32(item)),
    locations: vectors(4),
    directions: vectors(8),
  };
}

export function lendTarget(memory: Memory, { actors = [], locations = [], directions = [] }: Target): number {
  const words = (numbers: readonly number[]) => memory.lendBytes(new Uint8Array(Uint32Array.from(numbers).buffer));
  const lists = [words(actors), memory.lendVectors(locations), memory.lendVectors(directions)];
  return words([...lists, actors.length, locations.length, directions.length]);
}

export function readView(memory: Memory, at: number): ActorView {
  return {
    id: memory.u32(at),
    typeIndex: memory.view.getUint16(at + 4, true),
    level: memory.view.getUint8(at + 6) as Level,
    isOwned: memory.view.getUint8(at + 7) !== 0,
    type: memory.text(memory.u32(at + 8)),
    pose: readPose(memory, at + 16),
  };
}

export function readMontage(memory: Memory, at: number): Montage | null {
  if (at === 0) return null;
  const text = (offset: number) => memory.text(memory.u32(at + offset));
  return {
    name: text(0),
    phase: text(4) as Montage["phase"],
    section: text(8),
    nextSection: memory.u32(at + 12) === 0 ? null : text(12),
    position: memory.f64(at + 16),
    rate: memory.f64(at + 24),
    play: memory.u32(at + 32),
  };
}

export function readJoinProgress(memory: Memory, at: number): JoinProgress {
  return { definitionBytes: memory.u32(at), definition: memory.f64(at + 8), world: memory.f64(at + 16) };
}

export function readHit(memory: Memory, at: number): Hit | null {
  if (at === 0) return null;
  return { position: memory.vector(at), normal: memory.vector(at + 24), distance: memory.f64(at + 48), actor: memory.u32(at + 56) };
}
