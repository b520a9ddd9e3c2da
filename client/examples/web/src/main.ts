// Plays arena in 3D, and any other game in the basic view, which ?view=basic also asks for.
// The server is on port 7779 of the page's host, unless the address has ?server=ws://HOST:PORT.
import * as THREE from "three";
import { type Client, connect } from "throng";
import { playBasic } from "./basic/view";
import { followPawn } from "./camera";
import { startChat } from "./chat";
import { Controls } from "./controls";
import { Crowd } from "./crowd";
import { Hud } from "./hud";
import { addLevel } from "./level";
import { NameTags } from "./name_tags";
import { find } from "./page";
import { Props } from "./props";
import { addScenery } from "./scenery";

const curtain = find("#curtain");

function announce(text: string): void {
  curtain.hidden = false;
  find("#curtain p").textContent = text;
}

function play(client: Client): void {
  const renderer = new THREE.WebGLRenderer({ canvas: find<HTMLCanvasElement>("#view"), antialias: true });
  const camera = new THREE.PerspectiveCamera(50, 1, 0.3, 3000);
  camera.up.set(0, 0, 1);
  const resize = () => {
    renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    renderer.setSize(innerWidth, innerHeight, false);
    camera.aspect = innerWidth / innerHeight;
    camera.updateProjectionMatrix();
  };
  addEventListener("resize", resize);
  resize();

  const scene = new THREE.Scene();
  addScenery(scene);
  addLevel(scene, client);
  const crowd = new Crowd(scene, client);
  const props = new Props(scene, client);
  const controls = new Controls(renderer.domElement, client);
  const hud = new Hud(client, controls);
  const tags = new NameTags(client);
  startChat(client);

  client.on("disconnected", () => renderer.setAnimationLoop(null));
  const timer = new THREE.Timer();
  renderer.setAnimationLoop(() => {
    const seconds = timer.update().getDelta();
    client.update();
    if (client.state !== "ready") return;
    followPawn(camera, client, controls);
    const poses = client.actors.poses();
    crowd.show(poses, seconds);
    props.show(poses);
    tags.show(poses, camera);
    hud.show();
    renderer.render(scene, camera);
    curtain.hidden = true;
  });
}

const options = new URLSearchParams(location.search);
const url = options.get("server") ?? `ws://${location.hostname}:7779`;
connect(url, {
  onProgress({ definition, world }) {
    find<HTMLProgressElement>("#curtain progress").value = 0.2 * definition + 0.8 * world;
    if (definition > 0) announce(definition < 1 ? "Downloading the game" : "Gathering the crowd");
  },
})
  .then((client) => {
    client.on("disconnected", ({ detail, value }) => announce(`Disconnected: ${value || detail}. Reload the page to join again.`));
    (client.game.name === "Arena" && options.get("view") !== "basic" ? play : playBasic)(client);
  })
  .catch((error: Error) => announce(error.message));
