import type { Handle } from "./handle.js";
import { lendPose, lendTarget, lendValues } from "./structs.js";
import type { Actor, Fields, Pose, Target } from "./types.js";

/** An ability's name, or null for that of the equipped item. */
export type Ability = string | null;

/** The execution is 0 if it is not predicted. The reason is such as "cooldown". */
export type Attempt = { ok: true; execution: number } | { ok: false; reason: string };

export interface MontageOptions {
  Rate?: number;
  StartSection?: string;
  StartTime?: number;
  RootMotionScale?: number;
  StopWhenAbilityEnds?: boolean;
}

/** The actor that this client steers. While there is none, its methods throw. */
export class Pawn {
  #handle: Handle;

  /** @internal */
  constructor(handle: Handle) {
    this.#handle = handle;
  }

  /** 0 while there is none. */
  get id(): Actor {
    return this.#handle.memory.native._throng_client_pawn(this.#handle.client) >>> 0;
  }

  /** x and y are a direction in the world, up to 1 long. It holds until the next call, but a jump is made once. */
  setInput(x: number, y: number, yaw: number, jump = false): void {
    this.#handle.tell((native, client) => native._throng_pawn_set_input(client, x, y, yaw, Number(jump)));
  }

  /** How far up it looks, from -90 to 90. */
  setPitch(pitch: number): void {
    this.#handle.tell((native, client) => native._throng_pawn_set_pitch(client, pitch));
  }

  /** For an owner-moved pawn that the game moves itself. */
  setPose(pose: Pose): void {
    this.#handle.tell((native, client) => native._throng_pawn_set_pose(client, lendPose(this.#handle.memory, pose)));
  }

  /** Slots count from 1, and 0 empties the hands. */
  equip(slot: number): void {
    this.#handle.tell((native, client) => native._throng_pawn_equip(client, slot));
  }

  /** Checks it, and only if that passes, predicts it and asks the server. */
  execute(ability: Ability, target: Target = {}, parameters: Fields = {}): Attempt {
    const { memory } = this.#handle;
    const accepted = this.#handle.ask(
      (native, client, out) => native._throng_ability_execute(client, this.#text(ability), lendTarget(memory, target), lendValues(memory, [parameters]), out),
      (out) => ({ ok: true as const, execution: memory.u32(out) }),
      "refused",
    );
    return accepted ?? { ok: false, reason: memory.text(memory.native._throng_error_message()) };
  }

  /** Asks the server whatever the local checks say. */
  request(ability: Ability, target: Target = {}, parameters: Fields = {}): void {
    const { memory } = this.#handle;
    this.#handle.tell((native, client) => native._throng_ability_request(client, this.#text(ability), lendTarget(memory, target), lendValues(memory, [parameters])));
  }

  /** One ability at a time is active: being aimed. */
  activate(ability: Ability): void {
    this.#handle.tell((native, client) => native._throng_ability_activate(client, this.#text(ability)));
  }

  deactivate(ability: Ability): void {
    this.#handle.tell((native, client) => native._throng_ability_deactivate(client, this.#text(ability)));
  }

  /** The player has let go of its input. */
  release(ability: Ability): void {
    this.#handle.tell((native, client) => native._throng_ability_release(client, this.#text(ability)));
  }

  cancel(ability: Ability): void {
    this.#handle.tell((native, client) => native._throng_ability_cancel(client, this.#text(ability)));
  }

  /** The seconds that are left of its own cooldown or the global one. */
  cooldown(ability: Ability): number {
    const read = (out: number) => this.#handle.memory.f64(out);
    return this.#handle.ask((native, client, out) => native._throng_ability_get_cooldown(client, this.#text(ability), out), read);
  }

  /** Predicts a montage that the ability's script will play. Call it straight after `execute`. */
  playMontage(execution: number, montage: string, options: MontageOptions = {}): void {
    const { memory } = this.#handle;
    this.#handle.tell((native, client) => native._throng_execution_play_montage(client, execution, this.#text(montage), lendValues(memory, [{ ...options }])));
  }

  /** The section must be among the Branches of the one that is playing. */
  jumpToSection(section: string): void {
    this.#handle.tell((native, client) => native._throng_pawn_jump_to_section(client, this.#text(section)));
  }

  setNextSection(section: string): void {
    this.#handle.tell((native, client) => native._throng_pawn_set_next_section(client, this.#text(section)));
  }

  #text(text: string | null): number {
    return this.#handle.memory.lendText(text);
  }
}
