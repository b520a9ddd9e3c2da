// A figure at three levels of detail. It faces +X, and figure.vert animates and colours it by its parts.
import * as THREE from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { Level } from "throng";

// figure.vert has the same numbers. A limb's sign is its side.
const Limb = { trunk: 0, leg: 1, arm: 2 } as const;
const Paint = { shirt: 0, skin: 1, trousers: 2, hair: 3, leather: 4, steel: 5 } as const;

function part(shape: THREE.BufferGeometry, [x, y, z]: number[], paint: number, limb: number = Limb.trunk): THREE.BufferGeometry {
  shape.rotateX(Math.PI / 2).translate(x, y, z).deleteAttribute("uv");
  const marks = Array.from({ length: shape.attributes.position.count }, () => [limb, paint]).flat();
  return shape.setAttribute("part", new THREE.Float32BufferAttribute(marks, 2));
}

const tube = (top: number, bottom: number, length: number, sides: number) => new THREE.CylinderGeometry(top, bottom, length, sides, 1, true);
const ball = (radius: number, sides: number) => new THREE.SphereGeometry(radius, sides, Math.max(2, Math.round(sides * 0.6)));
const cap = (radius: number, sides: number) => new THREE.SphereGeometry(radius, sides, Math.ceil(sides / 3), 0, 2 * Math.PI, 0, 1.75).rotateZ(0.5);

function trunk(sides: number, outline: number[][]): THREE.BufferGeometry {
  return new THREE.LatheGeometry(outline.map(([radius, height]) => new THREE.Vector2(radius, height)), sides).scale(0.72, 1, 1);
}

function bothSides(make: (side: number) => THREE.BufferGeometry[]): THREE.BufferGeometry[] {
  return [...make(1), ...make(-1)];
}

function near(): THREE.BufferGeometry[] {
  return [
    part(trunk(12, [[0, 0.72], [0.26, 0.72], [0.2, 0.98], [0.25, 1.26], [0.21, 1.38], [0.06, 1.44]]), [0, 0, 0], Paint.shirt),
    part(tube(0.212, 0.22, 0.07, 12).scale(0.74, 1, 1), [0, 0, 0.97], Paint.leather),
    part(ball(0.17, 12), [0, 0, 1.59], Paint.skin),
    part(cap(0.188, 12), [-0.01, 0, 1.61], Paint.hair),
    part(new THREE.BoxGeometry(0.62, 0.06, 0.018), [0.38, -0.3, 0.83], Paint.steel, -Limb.arm),
    part(new THREE.BoxGeometry(0.03, 0.17, 0.035), [0.08, -0.3, 0.83], Paint.leather, -Limb.arm),
    ...bothSides((side) => [
      part(ball(0.022, 5), [0.155, 0.062 * side, 1.6], Paint.leather),
      part(tube(0.1, 0.07, 0.56, 8), [0, 0.11 * side, 0.52], Paint.trousers, Limb.leg * side),
      part(tube(0.085, 0.075, 0.22, 8), [0, 0.11 * side, 0.17], Paint.leather, Limb.leg * side),
      part(ball(0.08, 8).scale(1.7, 0.8, 1), [0.05, 0.11 * side, 0.06], Paint.leather, Limb.leg * side),
      part(new THREE.CapsuleGeometry(0.068, 0.38, 3, 8), [0, 0.3 * side, 1.12], Paint.shirt, Limb.arm * side),
      part(ball(0.062, 7), [0, 0.3 * side, 0.83], Paint.skin, Limb.arm * side),
    ]),
  ];
}

function middle(): THREE.BufferGeometry[] {
  return [
    part(trunk(6, [[0.27, 0.72], [0.21, 0.98], [0.26, 1.3], [0.04, 1.45]]), [0, 0, 0], Paint.shirt),
    part(ball(0.175, 6), [0, 0, 1.59], Paint.skin),
    part(cap(0.2, 6), [-0.01, 0, 1.61], Paint.hair),
    ...bothSides((side) => [
      part(tube(0.11, 0.08, 0.8, 4), [0, 0.11 * side, 0.4], Paint.trousers, Limb.leg * side),
      part(tube(0.08, 0.06, 0.56, 4), [0, 0.3 * side, 1.08], Paint.shirt, Limb.arm * side),
    ]),
  ];
}

function far(): THREE.BufferGeometry[] {
  return [
    part(trunk(4, [[0.28, 0.72], [0.36, 1.3], [0, 1.48]]), [0, 0, 0], Paint.shirt),
    part(trunk(4, [[0.1, 1.42], [0.22, 1.62]]).scale(1.35, 1, 1), [0, 0, 0], Paint.skin),
    part(trunk(4, [[0.22, 1.62], [0, 1.82]]).scale(1.35, 1, 1), [0, 0, 0], Paint.hair),
    ...bothSides((side) => [part(tube(0.13, 0.08, 0.8, 3), [0, 0.11 * side, 0.4], Paint.trousers, Limb.leg * side)]),
  ];
}

export function buildFigure(level: Level): THREE.BufferGeometry {
  return mergeGeometries({ [Level.background]: far, [Level.midground]: middle, [Level.foreground]: near }[level]());
}
