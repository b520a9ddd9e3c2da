// The few actors that are not figures: doors and lifts, chests, portals and whatever flies. A ring marks the pawn.
import * as THREE from "three";
import type { Client, Poses } from "throng";
import { meshOf } from "./level";

const lit = (color: number) => new THREE.MeshLambertMaterial({ color, side: THREE.DoubleSide });
const glowing = (color: number) => new THREE.MeshBasicMaterial({ color, fog: false });

const MODELS: Record<string, THREE.Mesh> = {
  Fireball: new THREE.Mesh(new THREE.IcosahedronGeometry(0.3, 1), glowing(0xff8a2a)),
  Arrow: new THREE.Mesh(new THREE.BoxGeometry(0.9, 0.04, 0.04), lit(0x50361e)),
  Chest: new THREE.Mesh(new THREE.BoxGeometry(0.8, 1.3, 0.8).translate(0, 0, 0.4), lit(0xc08a2a)),
  Portal: new THREE.Mesh(new THREE.TorusGeometry(2.4, 0.22, 8, 40).rotateY(Math.PI / 2).translate(0, 0, 2.2), glowing(0x8ff0ff)),
  Banner: new THREE.Mesh(new THREE.BoxGeometry(0.05, 0.9, 1.6).translate(0, 0, 2.6), lit(0xd23c4a)),
  Butterfly: new THREE.Mesh(new THREE.OctahedronGeometry(0.15), glowing(0xffe27a)),
};

export class Props {
  #client: Client;
  #scene: THREE.Scene;
  #ring = new THREE.Mesh(new THREE.RingGeometry(0.55, 0.68, 32).translate(0, 0, 0.05), glowing(0xffd27a));
  /** By type: its model, the copies of that, and how many of them this frame has used. */
  #pools: ({ model: THREE.Mesh; copies: THREE.Mesh[]; used: number } | undefined)[];

  constructor(scene: THREE.Scene, client: Client) {
    this.#client = client;
    this.#scene = scene.add(this.#ring);
    this.#pools = client.game.types.map(({ name }) => {
      const model = client.game.colliders.includes(name) ? meshOf(client.terrain.colliderTriangles(name), lit(0x7a4e2c)) : MODELS[name];
      return model && { model, copies: [], used: 0 };
    });
  }

  show(actors: Poses): void {
    this.#ring.position.copy(this.#client.actors.view(this.#client.pawn.id)?.pose.position ?? this.#ring.position);
    for (const { count, typeIndices, positions, yaws } of [actors, this.#client.actors.projectiles()]) {
      for (let i = 0; i < count; ++i) {
        const pool = this.#pools[typeIndices[i]];
        if (!pool) continue;
        if (pool.used === pool.copies.length) this.#scene.add((pool.copies[pool.used] = pool.model.clone()));
        const copy = pool.copies[pool.used++];
        copy.position.fromArray(positions, 3 * i);
        copy.rotation.z = THREE.MathUtils.degToRad(yaws[i]);
      }
    }
    for (const pool of this.#pools) {
      pool?.copies.forEach((copy, index) => (copy.visible = index < pool.used));
      if (pool) pool.used = 0;
    }
  }
}
