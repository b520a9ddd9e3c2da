// The maps, from the triangles that the server collides with.
import * as THREE from "three";
import type { Client } from "throng";

const STONE = new THREE.MeshLambertMaterial({ color: 0xc9b79c, side: THREE.DoubleSide, polygonOffset: true, polygonOffsetFactor: -1 });

export function meshOf(corners: Float64Array, material: THREE.Material = STONE): THREE.Mesh {
  const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(corners, 3));
  geometry.computeVertexNormals();
  return new THREE.Mesh(geometry, material);
}

export function addLevel(scene: THREE.Scene, client: Client): void {
  for (const map of client.stats.loaded_maps) {
    const mesh = meshOf(client.terrain.mapTriangles(map));
    const edges = new THREE.LineBasicMaterial({ color: 0x5a4a48, transparent: true, opacity: 0.5 });
    scene.add(mesh, new THREE.LineSegments(new THREE.EdgesGeometry(mesh.geometry, 40), edges));
  }
}
