import * as THREE from "three";
import { type Client, Level, type Poses } from "throng";
import { nameOf } from "./chat";
import { add, find, setShare } from "./page";

const MAX_TAGS = 7;

/** A name and a health bar over a few near the middle of the view, but not over one another. */
export class NameTags {
  #client: Client;
  #tags = Array.from({ length: MAX_TAGS }, () => Object.assign(add(find("#tags"), "div"), { className: "tag" }));

  constructor(client: Client) {
    this.#client = client;
  }

  show({ count, ids, levels, isOwned, positions }: Poses, camera: THREE.Camera): void {
    const { actors } = this.#client;
    const heads = [];
    for (let i = 0; i < count; ++i) {
      const health = levels[i] === Level.foreground ? actors.attribute(ids[i], "Health") : undefined;
      if (health === undefined) continue;
      const head = new THREE.Vector3().fromArray(positions, 3 * i);
      head.z += 2.05;
      if (this.#client.terrain.raycast(camera.position, head)) continue;
      const { x, y, z } = head.project(camera);
      const isNamed = isOwned[i] || actors.property(ids[i], "Name") !== "";
      if (Math.abs(x) < 1 && Math.abs(y) < 1 && Math.abs(z) < 1)
        heads.push({ id: ids[i], health, rank: Math.hypot(x, y) - 2 * Number(isNamed) - isOwned[i], left: ((1 + x) * innerWidth) / 2, top: ((1 - y) * innerHeight) / 2 });
    }

    const shown: typeof heads = [];
    for (const head of heads.sort((a, b) => a.rank - b.rank)) {
      if (shown.every(({ left, top }) => Math.abs(left - head.left) > 130 || Math.abs(top - head.top) > 60)) shown.push(head);
    }
    this.#tags.forEach((tag, index) => {
      tag.hidden = index >= shown.length;
      if (tag.hidden) return;
      const { id, health, left, top } = shown[index];
      tag.classList.toggle("own", id === this.#client.pawn.id);
      tag.textContent = nameOf(this.#client, id);
      tag.style.translate = `calc(${left}px - 50%) calc(${top}px - 100%)`;
      setShare(tag, health / 100);
    });
  }
}
