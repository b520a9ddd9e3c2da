// The keyboard and the mouse, or two thumbs: the left one walks, and the right one looks around.
import { MathUtils } from "three";
import type { Client } from "throng";
import { find } from "./page";

export interface Action {
  label: string;
  /** A key's code, or Mouse and a button's number. */
  input: string;
  hint: string;
  /** Jumping has none. */
  ability?: string;
  isHeld?: boolean;
  /** The slot of the item that grants the ability. */
  slot?: number;
}

export const ACTIONS: Action[] = [
  { label: "Slash", input: "Mouse0", hint: "Left", ability: "LightAttack" },
  { label: "Smash", input: "Mouse2", hint: "Right", ability: "HeavyAttack" },
  { label: "Block", input: "KeyB", hint: "B", ability: "Block", isHeld: true },
  { label: "Dodge", input: "KeyE", hint: "E", ability: "Dodge" },
  { label: "Push", input: "KeyQ", hint: "Q", ability: "ForcePush" },
  { label: "Fire", input: "KeyF", hint: "F", ability: "Fireball", slot: 2 },
  { label: "Wave", input: "KeyG", hint: "G", ability: "Wave" },
  { label: "Sprint", input: "ShiftLeft", hint: "Shift", ability: "Sprint", isHeld: true },
  { label: "Jump", input: "Space", hint: "Space" },
];

interface Stick {
  pointer: number;
  // Where the thumb came down, in pixels, and how far it has gone from there, from -1 to 1.
  x: number;
  y: number;
  right: number;
  forward: number;
}

const STICK_PIXELS = 45;

export class Controls {
  // The camera's, in radians and metres.
  yaw = Math.PI;
  pitch = -0.26;
  distance = 12;
  onRefusal?: (reason: string) => void;

  #client: Client;
  #keys = new Set<string>();
  #stick?: Stick;
  #facing = this.yaw;

  constructor(canvas: HTMLCanvasElement, client: Client) {
    this.#client = client;
    this.#steer();
    addEventListener("keydown", (event) => {
      if (event.target instanceof HTMLInputElement || event.repeat) return;
      if (event.code === "Space") event.preventDefault();
      this.#setInput(event.code, true);
    });
    addEventListener("keyup", ({ code }) => this.#setInput(code, false));
    addEventListener("blur", () => [...this.#keys].forEach((code) => this.#setInput(code, false)));
    addEventListener("mouseup", ({ button }) => this.#setInput(`Mouse${button}`, false));
    canvas.addEventListener("mousedown", ({ button }) => document.pointerLockElement && this.#setInput(`Mouse${button}`, true));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", ({ deltaY }) => (this.distance = MathUtils.clamp(this.distance * 1.001 ** deltaY, 3, 60)), { passive: true });
    canvas.addEventListener("pointerdown", (event) => this.#touch(canvas, event));
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    for (const end of ["pointerup", "pointercancel"] as const) {
      canvas.addEventListener(end, ({ pointerId }) => pointerId === this.#stick?.pointer && this.#setStick(undefined));
    }
  }

  press({ ability, slot }: Action): void {
    if (!this.#canPlay()) return;
    if (!ability) return this.#steer(true);
    if (ability !== "Sprint" && ability !== "Dodge") this.#facing = this.yaw;
    this.#steer();
    if (slot) this.#client.pawn.equip(slot);
    const attempt = this.#client.pawn.execute(ability, { directions: [{ x: Math.cos(this.#facing), y: Math.sin(this.#facing), z: 0 }] });
    if (!attempt.ok) this.onRefusal?.(attempt.reason);
  }

  release({ ability, isHeld }: Action): void {
    if (ability && isHeld && this.#canPlay()) this.#client.pawn.release(ability);
  }

  #canPlay(): boolean {
    return this.#client.state === "ready" && this.#client.pawn.id !== 0;
  }

  #setInput(code: string, isDown: boolean): void {
    if (isDown) this.#keys.add(code);
    else if (!this.#keys.delete(code)) return;
    this.#steer();
    const action = ACTIONS.find(({ input }) => input === code);
    if (action && isDown) this.press(action);
    if (action && !isDown) this.release(action);
  }

  #touch(canvas: HTMLCanvasElement, { pointerType, pointerId, clientX, clientY }: PointerEvent): void {
    if (pointerType === "mouse") canvas.requestPointerLock()?.catch(() => {});
    else if (clientX < innerWidth / 2) this.#setStick({ pointer: pointerId, x: clientX, y: clientY, right: 0, forward: 0 });
  }

  #drag({ pointerId, buttons, clientX, clientY, movementX, movementY }: PointerEvent): void {
    if (pointerId === this.#stick?.pointer) {
      const [right, forward] = [clientX - this.#stick.x, this.#stick.y - clientY];
      const length = Math.max(Math.hypot(right, forward), STICK_PIXELS);
      this.#setStick({ ...this.#stick, right: right / length, forward: forward / length });
    } else if (buttons !== 0 || document.pointerLockElement) {
      this.yaw -= movementX * 0.004;
      this.pitch = MathUtils.clamp(this.pitch - movementY * 0.004, -1.4, 0.4);
      this.#steer();
    }
  }

  #setStick(stick: Stick | undefined): void {
    this.#stick = stick;
    find("#stick").hidden = !stick;
    if (stick) {
      find("#stick").style.translate = `${stick.x}px ${stick.y}px`;
      find("#stick i").style.translate = `${stick.right * STICK_PIXELS}px ${-stick.forward * STICK_PIXELS}px`;
    }
    this.#steer();
  }

  #steer(jump = false): void {
    if (!this.#canPlay()) return;
    const held = (...codes: string[]) => Number(codes.some((code) => this.#keys.has(code)));
    const forward = this.#stick?.forward ?? held("KeyW", "ArrowUp") - held("KeyS", "ArrowDown");
    const right = this.#stick?.right ?? held("KeyD", "ArrowRight") - held("KeyA", "ArrowLeft");
    const x = forward * Math.cos(this.yaw) + right * Math.sin(this.yaw);
    const y = forward * Math.sin(this.yaw) - right * Math.cos(this.yaw);
    if (x !== 0 || y !== 0) this.#facing = Math.atan2(y, x);
    this.#client.pawn.setInput(x, y, MathUtils.radToDeg(this.#facing), jump);
  }
}
