import * as THREE from "three";
import type { Client } from "throng";
import type { Controls } from "./controls";

const head = new THREE.Vector3();

/** Puts the camera behind the pawn, and short of any wall. */
export function followPawn(camera: THREE.Camera, client: Client, { yaw, pitch, distance }: Controls): void {
  const pawn = client.actors.view(client.pawn.id);
  if (pawn) head.copy(pawn.pose.position).z += 1.7 + distance * 0.08;
  const back = new THREE.Vector3(Math.cos(yaw) * Math.cos(pitch), Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch));
  const wanted = back.multiplyScalar(-distance).add(head);
  camera.position.copy(client.terrain.raycast(head, wanted, 0.35)?.position ?? wanted);
  camera.lookAt(head);
  camera.updateMatrixWorld();
}
