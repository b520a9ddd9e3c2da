// The counts, the pawn's attributes, and a button with its cooldown for each action.
import type { Client } from "throng";
import { addLine } from "./chat";
import { ACTIONS, type Controls } from "./controls";
import { add, find, setShare } from "./page";

const BAR_COLOURS = { Health: "#7be08a", Stamina: "#ffd27a", Mana: "#7ab8ff" };

/** The game may be tuned at any time, so the whole cooldown is looked up anew. */
export function cooldownShare({ game, pawn }: Client, ability: string): number {
  const seconds = game.abilities.find(({ name }) => name === ability)?.cooldown;
  return seconds && pawn.id ? Math.min(pawn.cooldown(ability) / seconds, 1) : 0;
}

export class Hud {
  #client: Client;
  #bars: [string, HTMLElement][] = [];
  #cooldowns: { ability: string; button: HTMLElement }[] = [];
  #last: { time: number; bytes: number };

  constructor(client: Client, controls: Controls) {
    this.#client = client;
    this.#last = { time: client.time, bytes: client.stats.bytes_received };
    for (const [attribute, colour] of Object.entries(BAR_COLOURS)) {
      const bar = add(find("#bars"), "i");
      bar.title = attribute;
      bar.style.setProperty("--colour", colour);
      this.#bars.push([attribute, bar]);
    }
    for (const action of ACTIONS) {
      const button = add(find("#buttons"), "button", action.label);
      add(button, "small", action.hint);
      button.id = action.label.toLowerCase();
      button.addEventListener("pointerdown", () => controls.press(action));
      for (const end of ["pointerup", "pointerleave", "pointercancel"]) button.addEventListener(end, () => controls.release(action));
      if (action.ability) this.#cooldowns.push({ ability: action.ability, button });
    }
    controls.onRefusal = (reason) => reason === "cost" && addLine("", "You are too tired for that.");
  }

  show(): void {
    const { actors, pawn, time } = this.#client;
    for (const [attribute, bar] of this.#bars) setShare(bar, (actors.attribute(pawn.id, attribute) ?? 0) / 100);
    for (const { ability, button } of this.#cooldowns) setShare(button, cooldownShare(this.#client, ability));
    if (time - this.#last.time >= 1) this.#showCounts();
  }

  #showCounts(): void {
    const { time, stats, isReconnecting } = this.#client;
    const { foreground, midground, background } = stats.actors;
    const kbit = (8 * (stats.bytes_received - this.#last.bytes)) / 1000 / (time - this.#last.time);
    this.#last = { time, bytes: stats.bytes_received };
    find("#count").textContent = `${(foreground + midground + background).toLocaleString("en")} actors`;
    find("#levels").textContent = `${foreground} at 60 Hz, ${midground} at 30 Hz, ${background.toLocaleString("en")} at 6 Hz`;
    find("#link").textContent = isReconnecting ? "Reconnecting" : `${kbit.toFixed(0)} kbit/s`;
  }
}
