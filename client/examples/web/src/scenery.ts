// The light, the sky, the ground and the far hills. None of it comes from the server.
import * as THREE from "three";

export const SUN = new THREE.Vector3(0.35, 0.8, 0.48).normalize();
const HAZE = new THREE.Color(0xf3cfae);

function paint(geometry: THREE.BufferGeometry, colourAt: (height: number) => THREE.Color): THREE.Mesh {
  const { position } = geometry.attributes;
  const colours = Array.from({ length: position.count }, (_, index) => colourAt(position.getZ(index)).toArray()).flat();
  geometry.setAttribute("color", new THREE.Float32BufferAttribute(colours, 3));
  return new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ vertexColors: true, side: THREE.DoubleSide, fog: false }));
}

function sky(): THREE.Mesh {
  const dome = new THREE.SphereGeometry(2000, 24, 40, 0, 2 * Math.PI, 0, 1.7).rotateX(Math.PI / 2);
  return paint(dome, (height) => HAZE.clone().lerp(new THREE.Color(0x4577c9), 1 - Math.exp(-Math.max(height, 0) / 230)));
}

function hills(distance: number, height: number, colour: number): THREE.Mesh {
  const ring = new THREE.CylinderGeometry(distance, distance, 1, 240, 6, true).rotateX(Math.PI / 2);
  const { position } = ring.attributes;
  for (let i = 0; i < position.count; ++i) {
    const angle = Math.atan2(position.getY(i), position.getX(i));
    const ridge = [5, 11, 23, 47].reduce((sum, waves) => sum + (1 - Math.abs(Math.sin(waves * angle * 0.5 + distance * waves))) * (5 / waves) ** 0.8, 0);
    position.setZ(i, (position.getZ(i) + 0.5) * height * (0.15 + 0.55 * ridge) - 1);
  }
  return paint(ring, (z) => HAZE.clone().lerp(new THREE.Color(colour), 1 - Math.exp((-2 * Math.max(z, 0)) / height)));
}

/** The contrast is that between one stone and the next, in percent. */
export function stones(repeats: number, contrast: number): THREE.Texture {
  const [side, pixels] = [16, 64];
  const canvas = Object.assign(document.createElement("canvas"), { width: side * pixels, height: side * pixels });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.fillStyle = "#a08c76";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  for (let stone = 0; stone < side * side; ++stone) {
    const row = Math.floor(stone / side);
    pen.fillStyle = `hsl(${30 + 8 * Math.random()} ${22 + 8 * Math.random()}% ${63 + contrast * Math.random()}%)`;
    pen.beginPath();
    for (const wrap of [0, -side]) pen.roundRect(((stone % side) + (row % 2) / 2 + wrap) * pixels + 1, row * pixels + 1, pixels - 2, pixels - 2, 6);
    pen.fill();
  }
  return Object.assign(new THREE.CanvasTexture(canvas), {
    wrapS: THREE.RepeatWrapping,
    wrapT: THREE.RepeatWrapping,
    colorSpace: THREE.SRGBColorSpace,
    anisotropy: 4,
    repeat: new THREE.Vector2(repeats, repeats),
  });
}

export function addScenery(scene: THREE.Scene): void {
  scene.fog = new THREE.Fog(HAZE, 20, 420);
  const sun = new THREE.DirectionalLight(0xffe0b8, 2.6);
  sun.position.copy(SUN);
  const ambient = new THREE.HemisphereLight(0xb8c4f0, 0x8a7468, 1.9);
  ambient.position.set(0, 0, 1);
  const ground = new THREE.Mesh(new THREE.PlaneGeometry(2400, 2400, 24, 24), new THREE.MeshLambertMaterial({ map: stones(150, 6) }));
  scene.add(sun, ambient, ground, sky(), hills(1150, 150, 0x9d9cc4), hills(900, 75, 0x7d83ae), hills(650, 30, 0x6a7f8e));
}
