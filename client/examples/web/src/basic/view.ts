// The basic view plays any game, from its description alone: a plan from above, its abilities, and forms for its RPCs.
import type { Client } from "throng";
import { addLine } from "../chat";
import { add, find } from "../page";
import { BasicControls } from "./controls";
import { Panels, show } from "./panels";
import { Plan } from "./plan";

const PANEL_MILLISECONDS = 200;

export function playBasic(client: Client): void {
  document.body.className = "basic";
  document.title = client.game.name;
  find("#help").textContent = "WASD to walk, Space to jump, the pointer aims, click or 1 to 9 for abilities, wheel to zoom";
  const plan = new Plan(find<HTMLCanvasElement>("#view"), client);
  const controls = new BasicControls(plan, client);
  const panels = new Panels(add(document.body, "aside"), client);

  client.on("called", ({ name, value }) => addLine(name, (value as never[]).map(show).join(", ")));
  client.on("callRefused", ({ name, detail }) => addLine(name, `was refused: ${detail}`));
  client.on("abilityJudged", ({ name, detail }) => detail !== "accepted" && addLine(name, `was refused: ${detail}`));
  client.on("tuned", () => addLine("", "The game has been tuned."));
  setInterval(() => client.state === "ready" && panels.show(), PANEL_MILLISECONDS);

  const frame = () => {
    client.update();
    if (client.state !== "ready") return;
    controls.update();
    plan.draw();
    requestAnimationFrame(frame);
  };
  find("#curtain").hidden = true;
  frame();
}
