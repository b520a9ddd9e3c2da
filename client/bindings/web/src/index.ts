export type { Actors } from "./actors.js";
export { type Client, connect, type ConnectOptions, libraryVersion } from "./client.js";
export type { EventKind, EventOf } from "./events.js";
export type { Ability, Attempt, MontageOptions, Pawn } from "./pawn.js";
export type { Poses } from "./poses.js";
export type { Relevancy } from "./relevancy.js";
export type { Terrain } from "./terrain.js";
export { Level, ThrongError } from "./types.js";
export type * from "./types.js";
