// The maps, from the triangles that the server collides with.
import * as THREE from "three";
import type { Client } from "throng";
import { stones } from "./scenery";

const METRES_OF_TEXTURE = 18;

export function meshOf(corners: Float64Array, material: THREE.Material): THREE.Mesh {
  const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(corners, 3));
  geometry.computeVertexNormals();
  const { normal } = geometry.attributes;
  const places = Array.from({ length: normal.count }, (_, i) => {
    const [x, y, z] = corners.subarray(3 * i, 3 * i + 3);
    return Math.abs(normal.getZ(i)) > 0.7 ? [x, y] : [Math.abs(normal.getX(i)) > 0.7 ? y : x, 2 * z];
  });
  geometry.setAttribute("uv", new THREE.Float32BufferAttribute(places.flat().map((metres) => metres / METRES_OF_TEXTURE), 2));
  return new THREE.Mesh(geometry, material);
}

export function addLevel(scene: THREE.Scene, client: Client): void {
  const stone = new THREE.MeshLambertMaterial({ map: stones(1, 14), side: THREE.DoubleSide, polygonOffset: true, polygonOffsetUnits: -2 });
  for (const map of client.stats.loaded_maps) scene.add(meshOf(client.terrain.mapTriangles(map), stone));
}
