// The world from above, with +X to the right. An actor shows any Name, Team and Health that the game gives it.
import { type ActorView, type Client, Level, type Vector } from "throng";

const TEAM_COLOURS = new Map([["Red", "#ff6b5e"], ["Blue", "#5ea8ff"]]);
const SQUARE_METRES = 5;
const USUAL_RADIUS = 0.5;

function outlineOf(corners: Float64Array): Path2D {
  const path = new Path2D();
  for (let at = 0; at < corners.length; at += 9) {
    const [a, b, c] = [0, 3, 6].map((corner): [number, number] => [corners[at + corner], corners[at + corner + 1]]);
    const isClockwise = (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0]);
    path.moveTo(...a);
    for (const corner of isClockwise ? [c, b, a] : [b, c, a]) path.lineTo(...corner);
  }
  return path;
}

export class Plan {
  pixelsPerMetre = 18;
  #client: Client;
  #pen: CanvasRenderingContext2D;
  #middle: Vector = { x: 0, y: 0, z: 0 };
  #maps: Map<string, Path2D>;
  #colliders: Map<string, Path2D>;

  constructor(readonly canvas: HTMLCanvasElement, client: Client) {
    this.#client = client;
    this.#pen = canvas.getContext("2d") as CanvasRenderingContext2D;
    this.#maps = new Map(client.game.maps.map(({ name }) => [name, outlineOf(client.terrain.mapTriangles(name))]));
    this.#colliders = new Map(client.game.colliders.map((name) => [name, outlineOf(client.terrain.colliderTriangles(name))]));
  }

  /** The point of the world under a pixel of the page, at the pawn's height. */
  pointAt(left: number, top: number): Vector {
    const { x, y, z } = this.#middle;
    return { x: x + (left - innerWidth / 2) / this.pixelsPerMetre, y: y - (top - innerHeight / 2) / this.pixelsPerMetre, z };
  }

  draw(): void {
    const { actors, pawn, game, stats } = this.#client;
    const pen = this.#pen;
    this.#middle = actors.view(pawn.id)?.pose.position ?? this.#middle;
    Object.assign(this.canvas, { width: innerWidth * devicePixelRatio, height: innerHeight * devicePixelRatio });
    const scale = this.pixelsPerMetre * devicePixelRatio;
    pen.setTransform(scale, 0, 0, -scale, this.canvas.width / 2 - this.#middle.x * scale, this.canvas.height / 2 + this.#middle.y * scale);
    this.#drawGrid();
    pen.fillStyle = "#56627a";
    for (const map of stats.loaded_maps) pen.fill(this.#maps.get(map) as Path2D);

    const { count, ids, levels, positions, typeIndices } = actors.poses();
    for (let i = 0; i < count; ++i) {
      pen.fillStyle = `hsl(${40 + 137 * typeIndices[i]} 65% 65%)`;
      const isDetailed = levels[i] === Level.foreground || this.#colliders.has(game.types[typeIndices[i]].name);
      if (isDetailed) this.#drawActor(actors.view(ids[i]) as ActorView);
      else pen.fillRect(positions[3 * i] - 0.2, positions[3 * i + 1] - 0.2, 0.4, 0.4);
    }
  }

  #drawGrid(): void {
    const [from, to] = [this.pointAt(0, innerHeight), this.pointAt(innerWidth, 0)];
    const first = (metres: number) => Math.ceil(metres / SQUARE_METRES) * SQUARE_METRES;
    const line = 1 / this.pixelsPerMetre;
    this.#pen.fillStyle = "#ffffff14";
    for (let x = first(from.x); x < to.x; x += SQUARE_METRES) this.#pen.fillRect(x, from.y, line, to.y - from.y);
    for (let y = first(from.y); y < to.y; y += SQUARE_METRES) this.#pen.fillRect(from.x, y, to.x - from.x, line);
  }

  #drawActor({ id, type, typeIndex, isOwned, pose: { position, yaw } }: ActorView): void {
    const { actors, game } = this.#client;
    const pen = this.#pen;
    const { Name, Team } = actors.properties(id) ?? {};
    const [montage, health] = [actors.montage(id), actors.attribute(id, "Health")];
    const { movement } = game.types[typeIndex];
    const radius = movement?.radius ?? USUAL_RADIUS;
    const collider = this.#colliders.get(type);
    pen.save();
    pen.translate(position.x, position.y);
    pen.save();
    pen.rotate((yaw * Math.PI) / 180);
    pen.fillStyle = TEAM_COLOURS.get(String(Team)) ?? pen.fillStyle;
    // A door that has risen out of the way fades.
    pen.globalAlpha = health === 0 || (collider && position.z - this.#middle.z > 1.5) ? 0.3 : 1;
    const shape = collider ?? new Path2D();
    if (!collider) shape.arc(0, 0, radius, 0, 2 * Math.PI);
    pen.fill(shape);
    if (movement) pen.fillRect(0, -0.06, radius + (montage ? 1.5 : 0.4), 0.12);
    pen.restore();

    pen.scale(1 / this.pixelsPerMetre, -1 / this.pixelsPerMetre);
    Object.assign(pen, { font: "12px system-ui", textAlign: "center", fillStyle: isOwned ? "#ffd27a" : "#e6e9ee" });
    const label = [Name || type, health !== undefined && `♥ ${Math.ceil(health)}`, montage?.name];
    pen.fillText(label.filter(Boolean).join(" · "), 0, -radius * this.pixelsPerMetre - 8);
    pen.restore();
  }
}
