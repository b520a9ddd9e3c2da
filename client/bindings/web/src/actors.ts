import type { Call, Handle } from "./handle.js";
import { Poses } from "./poses.js";
import { lendValues, readMontage, readValue, readView, VIEW_SIZE } from "./structs.js";
import { type AbilityState, type Actor, type ActorView, type Fields, Level, type Montage, type Value } from "./types.js";

/** The replica of the world. A read is undefined if there is no such actor, or this client does not get that value. */
export class Actors {
  #handle: Handle;
  #poses = new Poses();
  #projectiles = new Poses();

  /** @internal */
  constructor(handle: Handle) {
    this.#handle = handle;
  }

  /** Where to draw every actor at that level or a nearer one. Each call fills the same object. */
  poses(leastLevel: Level = Level.background): Poses {
    const { memory, client } = this.#handle;
    return this.#poses.fill(memory, (views, capacity) => memory.native._throng_client_read_actors(client, leastLevel, views, capacity, VIEW_SIZE));
  }

  /** The same for the pawn's projectiles whose actors have yet to arrive. Their ids are 0. */
  projectiles(): Poses {
    const { memory, client } = this.#handle;
    return this.#projectiles.fill(memory, (views, capacity) => memory.native._throng_client_read_projectiles(client, views, capacity, VIEW_SIZE));
  }

  view(actor: Actor): ActorView | undefined {
    const read = (out: number) => readView(this.#handle.memory, out);
    return this.#handle.ask((native, client, out) => native._throng_actor_get_view(client, actor, out, VIEW_SIZE), read, "not_found");
  }

  /** The actor that it is attached to, or 0. */
  parent(actor: Actor): Actor {
    return this.#handle.memory.native._throng_actor_get_parent(this.#handle.client, actor) >>> 0;
  }

  property(actor: Actor, name: string): Value | undefined {
    return this.#read((native, client, out) => native._throng_actor_get_property(client, actor, this.#text(name), out));
  }

  properties(actor: Actor): Fields | undefined {
    return this.#read((native, client, out) => native._throng_actor_get_properties(client, actor, out));
  }

  attribute(actor: Actor, name: string): number | undefined {
    const read = (out: number) => this.#handle.memory.f64(out);
    return this.#handle.ask((native, client, out) => native._throng_actor_get_attribute(client, actor, this.#text(name), out), read, "not_found");
  }

  /** With all the tags above them. */
  tags(actor: Actor): string[] | undefined {
    return this.#read((native, client, out) => native._throng_actor_get_tags(client, actor, out));
  }

  /** Of an owned actor. */
  abilities(actor: Actor): AbilityState | undefined {
    return this.#read((native, client, out) => native._throng_actor_get_abilities(client, actor, out));
  }

  /** Null unless the actor is near, and playing one. */
  montage(actor: Actor): Montage | null {
    const { memory, client } = this.#handle;
    return readMontage(memory, memory.native._throng_actor_get_montage(client, actor));
  }

  setReadyToAnimate(actor: Actor, isReady = true): void {
    this.#handle.tell((native, client) => native._throng_actor_set_ready_to_animate(client, actor, Number(isReady)));
  }

  /** The property shows the change once the server has made it. */
  setProperty(actor: Actor, name: string, value: Value): void {
    this.#handle.tell((native, client) => native._throng_actor_set_property(client, actor, this.#text(name), this.#values([value])));
  }

  /** An array grows to hold the element. */
  setElement(actor: Actor, name: string, index: number, element: Value): void {
    if (index !== index >>> 0) throw new RangeError(`${index} is not an index`);
    this.#handle.tell((native, client) => native._throng_actor_set_element(client, actor, this.#text(name), index, this.#values([element])));
  }

  /** Calls a Server RPC. Arguments that are left off the end get their defaults. */
  call(actor: Actor, rpc: string, ...values: Value[]): void {
    this.#handle.tell((native, client) => native._throng_actor_call(client, actor, this.#text(rpc), this.#values(values), values.length));
  }

  #read<T>(call: Call): T | undefined {
    const { memory } = this.#handle;
    return this.#handle.ask(call, (out) => readValue(memory, memory.u32(out)) as T, "not_found");
  }

  #text(text: string): number {
    return this.#handle.memory.lendText(text);
  }

  #values(values: Value[]): number {
    return lendValues(this.#handle.memory, values);
  }
}
