// Every figure in the world, in two draw calls for each level. The level that Throng gives is also its detail.
import * as THREE from "three";
import { type Client, Level, type Poses } from "throng";
import { buildFigure } from "./figure";
import figureFragment from "./figure.frag?raw";
import figureVertex from "./figure.vert?raw";
import { actionOf, AT_REST } from "./montages";
import { SUN } from "./scenery";
import shadowFragment from "./shadow.frag?raw";
import shadowVertex from "./shadow.vert?raw";

const MAX_ACTORS = 65536;
const ATTRIBUTES = ["place", "gait", "action"];
const FLOATS = 4 * ATTRIBUTES.length;

class Batch {
  count = 0;
  readonly floats = new Float32Array(FLOATS * MAX_ACTORS);
  #buffer = new THREE.InstancedInterleavedBuffer(this.floats, FLOATS).setUsage(THREE.DynamicDrawUsage);
  #geometries: THREE.InstancedBufferGeometry[] = [];

  add(scene: THREE.Scene, shape: THREE.BufferGeometry, material: THREE.Material): this {
    const geometry = Object.assign(new THREE.InstancedBufferGeometry(), { index: shape.index, attributes: { ...shape.attributes } });
    ATTRIBUTES.forEach((name, index) => geometry.setAttribute(name, new THREE.InterleavedBufferAttribute(this.#buffer, 4, 4 * index)));
    this.#geometries.push(geometry);
    scene.add(Object.assign(new THREE.Mesh(geometry, material), { frustumCulled: false }));
    return this;
  }

  upload(): void {
    for (const geometry of this.#geometries) geometry.instanceCount = this.count;
    this.#buffer.addUpdateRange(0, FLOATS * Math.max(this.count, 1));
    this.#buffer.needsUpdate = true;
    this.count = 0;
  }
}

export class Crowd {
  #client: Client;
  #batches: Batch[];
  /** By type. 0 for one that is not drawn as a figure. */
  #sizes: number[];
  // By the low bits of an id. Two actors with the same would only share a stride.
  #x = new Float64Array(MAX_ACTORS);
  #y = new Float64Array(MAX_ACTORS);
  #floors = new Float32Array(MAX_ACTORS);
  #speeds = new Float32Array(MAX_ACTORS);
  #phases = new Float32Array(MAX_ACTORS).map(() => 2 * Math.PI * Math.random());

  constructor(scene: THREE.Scene, client: Client) {
    this.#client = client;
    this.#sizes = client.game.types.map(({ name, movement }) => (name === "Bard" ? 1 : (movement?.height ?? 0) / 1.8));
    const uniforms = { sun: { value: SUN }, ...THREE.UniformsUtils.clone(THREE.UniformsLib.fog) };
    const figure = new THREE.ShaderMaterial({ uniforms, vertexShader: figureVertex, fragmentShader: figureFragment, fog: true });
    const shadow = new THREE.ShaderMaterial({ uniforms, vertexShader: shadowVertex, fragmentShader: shadowFragment, transparent: true, depthWrite: false });
    this.#batches = Object.values(Level).map((level) => new Batch().add(scene, buildFigure(level), figure).add(scene, new THREE.PlaneGeometry(2, 2), shadow));
  }

  show({ count, ids, typeIndices, levels, positions, yaws }: Poses, seconds: number): void {
    const easing = 1 - Math.exp(-8 * seconds);
    for (let i = 0; i < count; ++i) {
      const size = this.#sizes[typeIndices[i]];
      if (size === 0) continue;
      const key = ids[i] % MAX_ACTORS;
      const x = positions[3 * i];
      const y = positions[3 * i + 1];
      const z = positions[3 * i + 2];
      const speed = Math.min(Math.sqrt((x - this.#x[key]) ** 2 + (y - this.#y[key]) ** 2) / Math.max(seconds, 0.001), 9);
      this.#x[key] = x;
      this.#y[key] = y;
      this.#speeds[key] += (speed - this.#speeds[key]) * easing;
      this.#phases[key] = (this.#phases[key] + (5 + 1.3 * this.#speeds[key]) * seconds) % (2 * Math.PI);
      // A jump is over before the shadow has risen far.
      this.#floors[key] = Math.min(z, Math.max(this.#floors[key] + 0.3 * seconds, z - 1.2));
      const action = levels[i] === Level.foreground ? actionOf(this.#client, ids[i]) : AT_REST;

      const batch = this.#batches[levels[i]];
      const { floats } = batch;
      const at = FLOATS * batch.count++;
      floats[at] = x;
      floats[at + 1] = y;
      floats[at + 2] = z;
      floats[at + 3] = THREE.MathUtils.degToRad(yaws[i]);
      floats[at + 4] = this.#phases[key];
      floats[at + 5] = Math.min(0.03 + Math.sqrt(this.#speeds[key] / 5), 1.2);
      floats[at + 6] = size;
      floats[at + 7] = (Math.imul(ids[i], 0x9e3779b1) >>> 0) / 2 ** 32;
      floats[at + 8] = action.arm;
      floats[at + 9] = action.twist;
      floats[at + 10] = action.lean;
      floats[at + 11] = this.#floors[key];
    }
    for (const batch of this.#batches) batch.upload();
  }
}
