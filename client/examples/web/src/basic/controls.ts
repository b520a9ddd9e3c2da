// Keys walk, and the pointer aims. A finger walks towards where it is held.
import { type Client, Level, type Target } from "throng";
import { addLine } from "../chat";
import { cooldownShare } from "../hud";
import { add, find, setShare } from "../page";
import type { Plan } from "./plan";

export class BasicControls {
  #plan: Plan;
  #client: Client;
  #keys = new Set<string>();
  #pointer = { left: innerWidth, top: innerHeight / 2, walks: false };
  #abilities: string[] = [];

  constructor(plan: Plan, client: Client) {
    this.#plan = plan;
    this.#client = client;
    addEventListener("keydown", (event) => {
      if (event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement || event.repeat) return;
      if (event.code === "Space") event.preventDefault();
      this.#setKey(event.code, true);
    });
    addEventListener("keyup", ({ code }) => this.#setKey(code, false));
    addEventListener("blur", () => [...this.#keys].forEach((code) => this.#setKey(code, false)));
    for (const name of ["pointerdown", "pointermove", "pointerup", "pointercancel"] as const) {
      plan.canvas.addEventListener(name, ({ clientX, clientY, buttons, pointerType }) => {
        this.#pointer = { left: clientX, top: clientY, walks: pointerType !== "mouse" && buttons !== 0 };
        if (pointerType === "mouse" && name !== "pointermove") this.#use(this.#abilities[0], name === "pointerdown");
      });
    }
    plan.canvas.addEventListener("wheel", ({ deltaY }) => (plan.pixelsPerMetre = Math.min(Math.max(plan.pixelsPerMetre * 0.999 ** deltaY, 2), 80)), { passive: true });
  }

  update(): void {
    const { actors, pawn } = this.#client;
    const granted = actors.abilities(pawn.id)?.granted ?? [];
    if (granted.join() !== this.#abilities.join()) this.#offer(granted);
    this.#abilities.forEach((ability, index) => setShare(find("#buttons").children[index] as HTMLElement, cooldownShare(this.#client, ability)));
    this.#steer(false);
  }

  #offer(abilities: string[]): void {
    this.#abilities = abilities;
    find("#buttons").replaceChildren();
    abilities.forEach((ability, index) => {
      const button = add(find("#buttons"), "button", ability);
      add(button, "small", String(index + 1));
      for (const name of ["pointerdown", "pointerup"]) button.addEventListener(name, () => this.#use(ability, name === "pointerdown"));
    });
  }

  #aim(): number {
    return Math.atan2(innerHeight / 2 - this.#pointer.top, this.#pointer.left - innerWidth / 2);
  }

  #steer(jump: boolean): void {
    if (!this.#client.pawn.id) return;
    const held = (...codes: string[]) => Number(codes.some((code) => this.#keys.has(code)));
    const keyed = [held("KeyD", "ArrowRight") - held("KeyA", "ArrowLeft"), held("KeyW", "ArrowUp") - held("KeyS", "ArrowDown")];
    const [x, y] = this.#pointer.walks ? [Math.cos(this.#aim()), Math.sin(this.#aim())] : keyed;
    this.#client.pawn.setInput(x, y, (this.#aim() * 180) / Math.PI, jump);
  }

  #setKey(code: string, isDown: boolean): void {
    if (isDown) this.#keys.add(code);
    else if (!this.#keys.delete(code)) return;
    if (code === "Space" && isDown && this.#client.state === "ready") this.#steer(true);
    if (code.startsWith("Digit")) this.#use(this.#abilities[Number(code.slice(5)) - 1], isDown);
  }

  // An ability that wants an actor gets the one nearest to the pointer.
  #targetFor(targeting: string | undefined): Target {
    const point = this.#plan.pointAt(this.#pointer.left, this.#pointer.top);
    if (targeting !== "actor") return { locations: [point] };
    const { count, ids, positions } = this.#client.actors.poses(Level.foreground);
    const distance = (i: number) => Math.hypot(positions[3 * i] - point.x, positions[3 * i + 1] - point.y);
    const others = Array.from({ length: count }, (_, i) => i).filter((i) => ids[i] !== this.#client.pawn.id);
    return { actors: others.sort((a, b) => distance(a) - distance(b)).slice(0, 1).map((i) => ids[i]) };
  }

  #use(ability: string | undefined, isDown: boolean): void {
    const { state, pawn, game } = this.#client;
    if (!ability || state !== "ready" || !pawn.id) return;
    if (!isDown) return pawn.release(ability);
    this.#steer(false);
    const attempt = pawn.execute(ability, this.#targetFor(game.abilities.find(({ name }) => name === ability)?.targeting));
    if (!attempt.ok && attempt.reason !== "cooldown") addLine(ability, `was refused: ${attempt.reason}`);
  }
}
