// The scenario, in TypeScript. It prints transcript.txt, in a page or under Node.
import { connect, type Fields, type Vector } from "throng";

const show = ({ x, y, z }: Vector) => [x, y, z].map((axis) => axis.toFixed(1)).join(" ");

async function until(condition: () => boolean): Promise<void> {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 10));
}

export async function play(url: string, say: (line: string) => void): Promise<void> {
  const client = await connect(url);
  const { actors, pawn, terrain } = client;
  const self = pawn.id;
  const position = () => actors.view(self)?.pose.position ?? { x: NaN, y: NaN, z: NaN };
  const poses = actors.poses();
  say(`joined ${client.game.name} as ${actors.view(self)?.type}, with ${poses.count} actors`);
  const statue = poses.isOwned.indexOf(0);
  const [x, y, z] = poses.positions.subarray(3 * statue);
  say(`statue at ${show({ x, y, z })}, facing ${poses.yaws[statue].toFixed(0)}`);
  say(`coins ${actors.property(self, "Coins")}, nerve ${actors.attribute(self, "Nerve")}`);

  actors.setProperty(self, "Name", "Éowyn ✓");
  say(`named ${(await client.next("propertyChanged", ({ name }) => name === "Name")).value}`);
  actors.call(self, "Report", self, { z: 3, x: 1.5, y: -2 }, [{ Weight: 0.25, Rare: true }]);
  const [text, at, [item]] = (await client.next("called")).value as [string, Vector, Fields[]];
  say(`answered "${text}", ${show(at)}, weight ${item.Weight}, ${item.Rare === true ? "rare" : "common"}`);

  const target = { locations: [{ x: 2, y: 3, z: 0 }] };
  const cast = Promise.all([client.next("abilityStarted"), client.next("montageStarted"), client.next("abilityJudged")]);
  pawn.execute("Salute", target);
  const [started, montage, verdict] = await cast;
  say(`montage ${montage.montage?.name}, aimed at ${show(started.target.locations[0])}`);
  say(`judged ${verdict.detail}`);
  const again = pawn.execute("Salute", target);
  if (!again.ok) say(`refused ${again.reason}`);
  pawn.request("Salute", target);
  say(`judged ${(await client.next("abilityJudged")).detail}`);
  actors.call(self, "Bribe");

  const wall = terrain.raycast({ x: 1, y: 0, z: 2 }, { x: 1, y: 20, z: 2 });
  say(`wall at ${wall?.distance.toFixed(1)}, ${terrain.mapTriangles("Yard").length / 9} triangles`);
  pawn.setInput(0, 1, 90);
  await until(() => position().y >= 7.64);
  pawn.setInput(0, 0, 90);
  const end = client.time + 0.5;
  await until(() => client.time >= end);
  say(`stopped at ${show(position())}, after ${client.stats.corrections} corrections`);

  say("cut the line");
  await client.next("reconnecting");
  say("reconnecting");
  await client.next("resumed");
  say(`resumed with ${pawn.id === self ? "the same" : "another"} pawn, coins ${actors.property(self, "Coins")}`);
  client.on("disconnected", ({ detail }) => say(detail));
  await client.leave();
}
