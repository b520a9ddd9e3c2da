import type { Handle } from "./handle.js";
import { readHit } from "./structs.js";
import type { Geometry, Hit, Vector } from "./types.js";

/** The game's maps and colliders. */
export class Terrain {
  #handle: Handle;

  /** @internal */
  constructor(handle: Handle) {
    this.#handle = handle;
  }

  /** All of it, compressed. */
  geometry(): Geometry {
    const { memory } = this.#handle;
    return this.#handle.ask(
      (native, client, out) => native._throng_client_get_geometry(client, out),
      (out) => {
        const [hash, bytes, size] = [0, 4, 8].map((offset) => memory.u32(memory.u32(out) + offset));
        return { hash: memory.text(hash), bytes: memory.native.HEAPU8.slice(bytes, bytes + size) };
      },
    );
  }

  /** x, y and z for each corner, and three corners to a triangle. */
  mapTriangles(map: string): Float64Array {
    return this.#triangles("_throng_map_read_triangles", map);
  }

  /** The same for a type's collider, around the actor's position. */
  colliderTriangles(type: string): Float64Array {
    return this.#triangles("_throng_collider_read_triangles", type);
  }

  /** The first thing that a ray, or a sphere with this radius, meets. Actors without colliders do not count. */
  raycast(from: Vector, to: Vector, radius = 0): Hit | null {
    const { memory } = this.#handle;
    return this.#handle.ask(
      (native, client, out) => native._throng_client_raycast(client, memory.lendVectors([from]), memory.lendVectors([to]), radius, out),
      (out) => readHit(memory, memory.u32(out)),
    );
  }

  #triangles(read: "_throng_map_read_triangles" | "_throng_collider_read_triangles", name: string): Float64Array {
    const { memory } = this.#handle;
    return this.#handle.run((native, client) => {
      const text = memory.lendText(name);
      const count = native[read](client, text, 0, 0);
      const corners = memory.lend(24 * count);
      native[read](client, text, corners, count);
      return new Float64Array(native.HEAPU8.buffer.slice(corners, corners + 24 * count));
    });
  }
}
