// What the scenario does not show of the package. Node runs it, with the URL of a server of arena in SERVER.
/// <reference types="node" />
import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, Level, type Poses } from "throng";

const url = process.env.SERVER ?? "";

test("poses fill the same arrays, and make no garbage for an actor", async () => {
  const client = await connect(url);
  const { positions, count } = client.actors.poses();
  assert.ok(count > 3000);
  assert.ok(client.actors.poses(Level.foreground).count < 100);
  let poses: Poses | undefined;
  for (let i = 0; i < 200; ++i) poses = client.actors.poses();
  const before = process.memoryUsage().heapUsed;
  for (let i = 0; i < 10; ++i) poses = client.actors.poses();
  assert.ok(Math.abs(process.memoryUsage().heapUsed - before) < 10 * count);
  assert.equal(poses?.positions, positions);
  await client.leave();
});

test("a join can stop to load, reports its progress, and need not download a geometry twice", async () => {
  const shares: number[] = [];
  const first = await connect(url, { loadFirst: true, onProgress: ({ world }) => shares.push(world) });
  assert.equal(first.state, "loading");
  const { bytes } = first.terrain.geometry();
  await first.enterWorld();
  assert.deepEqual([shares[0], shares.at(-1)], [0, 1]);
  const second = await connect(url, { geometries: [bytes] });
  assert.ok(second.joinProgress.definitionBytes < first.joinProgress.definitionBytes - bytes.length / 2);
  assert.deepEqual(second.terrain.colliderTriangles("Gate"), first.terrain.colliderTriangles("Gate"));
  await Promise.all([first.leave(), second.leave()]);
});

test("a join that cannot work rejects with the cause", async () => {
  await assert.rejects(connect("127.0.0.1:7777"), { code: "invalid", message: /is not a URL such as ws:/ });
  await assert.rejects(connect("wss://game.invalid", { token: "a.b.c" }), { message: /only with the server's key/ });
  await assert.rejects(connect(url, { serverKey: "ab".repeat(32) }), { code: "disconnected", reason: "wrong_server_key" });
  await assert.rejects(connect(url.replace("ws:", "wss:")), { reason: "timeout", message: /is the server's WebSocket at wss:/ });
  const giving = new AbortController();
  await assert.rejects(connect(url, { signal: giving.signal, onProgress: () => giving.abort() }), { name: "AbortError" });
});

test("misuse throws, and a client that has been destroyed is safe to call", async () => {
  const client = await connect(url);
  const self = client.pawn.id;
  const circle: { self?: object } = {};
  circle.self = circle;
  assert.throws(() => client.actors.setProperty(self, "Hat", 99), { code: "invalid", message: "Hat must be a whole number from 0 to 15" });
  assert.throws(() => client.actors.setProperty(self, "Hat", circle as never), /nests too deeply/);
  assert.throws(() => client.on("Spawned" as never, () => {}), /no event "Spawned"/);
  assert.equal(client.actors.property(12345, "Name"), undefined);

  const waiting = client.next("teleported");
  client.on("called", () => client.destroy());
  client.actors.call(self, "Say", "bye");
  await assert.rejects(waiting, { reason: "left" });
  assert.equal(client.actors.poses().count, 0);
  assert.throws(() => client.pawn.setInput(1, 0, 0), { code: "state" });
});
