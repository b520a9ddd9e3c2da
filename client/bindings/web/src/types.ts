// The plain data of the API. Lengths are in metres with Z up, angles in degrees, and times in seconds.

/** An actor's id. 0 is none. */
export type Actor = number;

export interface Vector {
  x: number;
  y: number;
  z: number;
}

/** A yaw of 0 faces +X, and one of 90 faces +Y. */
export interface Pose {
  position: Vector;
  yaw: number;
  pitch: number;
}

/** An enum is its choice's name, an actor is its id, and a rotation is its yaw, pitch and roll as x, y and z. */
export type Value = null | boolean | number | string | Vector | readonly Value[] | Fields;

/** A struct, or a map with its keys as text. */
export interface Fields {
  readonly [name: string]: Value;
}

export const Level = { background: 0, midground: 1, foreground: 2 } as const;
export type Level = (typeof Level)[keyof typeof Level];

export const STATES = ["connecting", "loading", "joining", "ready", "leaving", "disconnected"] as const;
export type State = (typeof STATES)[number];

export interface ActorView {
  id: Actor;
  type: string;
  /** Among the types of the game's description. */
  typeIndex: number;
  level: Level;
  isOwned: boolean;
  pose: Pose;
}

/** What an ability is aimed at: up to 16 of each. */
export interface Target {
  actors?: readonly Actor[];
  locations?: readonly Vector[];
  directions?: readonly Vector[];
}

export interface Montage {
  name: string;
  phase: "playing" | "blending_out";
  section: string;
  nextSection: string | null;
  position: number;
  rate: number;
  /** Counts the actor's plays, and wraps at 256. */
  play: number;
}

/** The two shares go from 0 to 1, and never back. */
export interface JoinProgress {
  definitionBytes: number;
  definition: number;
  world: number;
}

export interface Hit {
  position: Vector;
  normal: Vector;
  distance: number;
  actor: Actor;
}

/** Keep the bytes by their hash, and give them to a later `connect`. */
export interface Geometry {
  hash: string;
  bytes: Uint8Array;
}

export interface Stats {
  round_trip: number;
  corrections: number;
  bytes_received: number;
  bytes_sent: number;
  actors: Record<keyof typeof Level, number>;
  loaded_maps: string[];
}

export interface AbilityState {
  granted: string[];
  effects: { name: string; stacks: number; source: Actor; ends?: number }[];
  items: string[];
  equipped: number;
}

type Described<T> = (T & Fields & { name: string })[];

/** A property, an argument or a parameter. Its type is such as "int" or "enum". */
export type ValueType = Described<{ type: string; choices: string[] }>[number];

/** The client library's guide lists every field. */
export interface Game {
  name: string;
  pawn: string;
  has_ground: boolean;
  types: Described<{
    movement?: { mover: string; run_speed: number; radius: number; height: number };
    properties: (ValueType & { writer: string })[];
    rpcs: Described<{ kind: string; callers: string; arguments: ValueType[] }>;
  }>;
  abilities: Described<{ targeting: string; range: number; cooldown: number; held: boolean }>;
  attributes: Described<{ min: number; max: number }>;
  items: Described<{ abilities: string[] }>;
  montages: Described<{ length: number }>;
  maps: Described<unknown>;
  colliders: string[];
  groups: string[];
  effects: string[];
  tags: string[];
}

export const ERROR_CODES = ["invalid", "not_found", "state", "refused", "network", "internal", "busy"] as const;

export class ThrongError extends Error {
  override name = "ThrongError";

  /** For "disconnected", the reason is the server's, such as "server_full". */
  constructor(
    readonly code: (typeof ERROR_CODES)[number] | "disconnected",
    message: string,
    readonly reason = "",
  ) {
    super(message);
  }
}
