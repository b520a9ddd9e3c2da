// The events of throng.h, which says what each of their fields means.
import type { Memory } from "./memory.js";
import { readMontage, readPose, readTarget, readValue } from "./structs.js";
import type { Actor, Montage, Pose, Target, Value } from "./types.js";

interface EventFields {
  actor: Actor;
  name: string;
  detail: string;
  oldValue: Value;
  value: Value;
  pose: Pose;
  target: Required<Target>;
  montage: Montage | null;
  seconds: number;
  index: number;
  execution: number;
  source: Actor;
  isPredicted: boolean;
  key: Value;
}

const READERS: { [Field in keyof EventFields]: (memory: Memory, at: number) => EventFields[Field] } = {
  actor: (memory, at) => memory.u32(at + 4),
  name: (memory, at) => memory.text(memory.u32(at + 8)),
  detail: (memory, at) => memory.text(memory.u32(at + 12)),
  oldValue: (memory, at) => readValue(memory, at + 16),
  value: (memory, at) => readValue(memory, at + 80),
  pose: (memory, at) => readPose(memory, at + 144),
  target: (memory, at) => readTarget(memory, at + 184),
  montage: (memory, at) => readMontage(memory, memory.u32(at + 208)),
  seconds: (memory, at) => memory.f64(at + 216),
  index: (memory, at) => memory.u32(at + 224),
  execution: (memory, at) => memory.u32(at + 228),
  source: (memory, at) => memory.u32(at + 232),
  isPredicted: (memory, at) => memory.u32(at + 236) !== 0,
  key: (memory, at) => readValue(memory, at + 240),
};

const NAMED = ["actor", "name"] as const;
const CHANGE = [...NAMED, "oldValue", "value"] as const;
const EXECUTION = [...NAMED, "execution", "target", "isPredicted", "value", "seconds"] as const;

// In the order of their numbers, which start at 1.
const FIELDS = {
  welcomed: [],
  ready: [],
  disconnected: ["detail", "value"],
  spawned: [...NAMED, "pose"],
  destroyed: ["actor"],
  levelChanged: ["actor", "oldValue", "value"],
  teleported: ["actor"],
  pawnPlaced: ["actor", "pose"],
  propertyChanged: CHANGE,
  elementChanged: [...CHANGE, "index"],
  called: [...NAMED, "value"],
  callRefused: [...NAMED, "detail"],
  attributeChanged: CHANGE,
  tagChanged: [...NAMED, "value"],
  grantChanged: [...NAMED, "value"],
  inventoryChanged: ["actor"],
  cooldownStarted: [...NAMED, "seconds"],
  cooldownEnded: NAMED,
  aimingChanged: [...NAMED, "value"],
  abilityJudged: [...NAMED, "detail"],
  abilityStarted: EXECUTION,
  abilitySynced: EXECUTION,
  abilitySignalled: [...EXECUTION, "detail"],
  abilityEnded: [...EXECUTION, "detail"],
  cue: [...NAMED, "detail", "source", "isPredicted"],
  montageStarted: [...NAMED, "montage", "seconds"],
  montageSection: [...NAMED, "montage"],
  montageAction: [...NAMED, "index", "detail"],
  montageBlendingOut: [...NAMED, "seconds"],
  montageEnded: [...NAMED, "value", "seconds"],
  montageMissed: NAMED,
  montageHeldTooLong: NAMED,
  reconnecting: [],
  resumed: ["index"],
  possessed: ["actor", "pose"],
  attached: ["actor", "source"],
  entryChanged: [...CHANGE, "key"],
  revealed: ["actor", "value"],
  tuned: [],
} as const satisfies Record<string, readonly (keyof EventFields)[]>;

export type EventKind = keyof typeof FIELDS;
export type EventOf<Kind extends EventKind> = Pick<EventFields, (typeof FIELDS)[Kind][number]>;

const KINDS = Object.keys(FIELDS) as EventKind[];

export class Listeners {
  // A list is replaced and never changed, so a listener may add and remove others.
  #byKind = new Map<EventKind, readonly ((event: never) => void)[]>();

  add<Kind extends EventKind>(kind: Kind, listener: (event: EventOf<Kind>) => void): () => void {
    if (!Object.hasOwn(FIELDS, kind)) throw new TypeError(`there is no event "${kind}"`);
    this.#byKind.set(kind, [...(this.#byKind.get(kind) ?? []), listener]);
    return () => this.#byKind.set(kind, this.#byKind.get(kind)?.filter((other) => other !== listener) ?? []);
  }

  /** @internal An event that nobody listens for is not read. */
  read(memory: Memory, at: number): void {
    const kind = KINDS[memory.u32(at) - 1];
    if (!this.#byKind.get(kind)?.length) return;
    this.emit(kind, Object.fromEntries(FIELDS[kind].map((field) => [field, READERS[field](memory, at)])));
  }

  /** A listener's error is thrown again later, so that it costs no other event. */
  emit(kind: EventKind, event: object): void {
    for (const listener of this.#byKind.get(kind) ?? []) {
      try {
        listener(event as never);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
