import type { Handle } from "./handle.js";
import type { Actor, Vector } from "./types.js";

/** Requests to rank this client's view otherwise, within the bounds that the server's settings give. */
export class Relevancy {
  #handle: Handle;

  /** @internal */
  constructor(handle: Handle) {
    this.#handle = handle;
  }

  /** Null goes back to everyone's. The group is ProximityBased unless one is named. */
  setCaps(caps: { foreground: number; midground: number } | null, group?: string): void {
    const { memory } = this.#handle;
    this.#handle.tell((native, client) => native._throng_view_set_caps(client, memory.lendText(group), caps?.foreground ?? -1, caps?.midground ?? -1));
  }

  /** From 0, the highest, to 65535, or null for none. */
  setPriority(actor: Actor, priority: number | null): void {
    this.#handle.tell((native, client) => native._throng_view_set_priority(client, actor, priority ?? -1));
  }

  pushOrigin(origin: Actor | Vector): void {
    this.#handle.tell((native, client) => native._throng_view_push_origin(client, ...this.#lend(origin)));
  }

  removeOrigin(origin: Actor | Vector): void {
    this.#handle.tell((native, client) => native._throng_view_remove_origin(client, ...this.#lend(origin)));
  }

  #lend(origin: Actor | Vector): [actor: Actor, point: number] {
    return typeof origin === "number" ? [origin, 0] : [0, this.#handle.memory.lendVectors([origin])];
  }
}
