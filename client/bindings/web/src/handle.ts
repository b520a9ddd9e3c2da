// One throng_client: its calls, their errors, and the updates that keep it in the game.
import { Listeners } from "./events.js";
import { Memory } from "./memory.js";
import { type Route, Sockets } from "./sockets.js";
import load, { type Native } from "./throng.js";
import { ERROR_CODES, STATES, type State, ThrongError } from "./types.js";

const Flag = { loadFirst: 1, holdMontages: 2 } as const;

// Once the game has not updated for the first of these, the handle does, though no more often than the second.
const GAME_PATIENCE_MS = 50;
const LEAST_INTERVAL_MS = 12;
// A little longer than the library waits before it tries another connection.
const RETRY_MS = 550;

/** A call into the library. `out` is a place for its result. */
export type Call<T = number> = (native: Native, client: number, out: number) => T;

let loading: Promise<Sockets> | undefined;

export function loadLibrary(): Promise<Sockets> {
  const sockets = new Sockets();
  loading ??= load({ sockets, getRandomValue: () => crypto.getRandomValues(new Uint32Array(1))[0] }).then((native) => {
    sockets.memory = new Memory(native);
    return sockets;
  });
  return loading;
}

// A handle that is connected is kept by its timer.
const collected = new FinalizationRegistry(({ native, client }: { native: Native; client: number }) => native._throng_client_destroy(client));

export class Handle {
  readonly memory: Memory;
  readonly listeners = new Listeners();
  readonly route: Route;
  onUpdate = (): void => {};

  #client: number;
  #timer: ReturnType<typeof setInterval>;
  #updated = -Infinity;
  #updatedByGame = -Infinity;
  #isUpdating = false;
  #leaveWithPage = () => this.destroy();

  constructor(sockets: Sockets, url: string, options: { token?: string; serverKey?: string; loadFirst?: boolean; holdMontages?: boolean }) {
    const { memory } = sockets;
    this.memory = memory;
    const flags = (options.loadFirst ? Flag.loadFirst : 0) | (options.holdMontages ? Flag.holdMontages : 0);
    this.#client = memory.scope(() => {
      const out = memory.lend(4);
      const texts = [url, options.token, options.serverKey].map((text) => memory.lendText(text));
      const status = memory.native._throng_client_connect(texts[0], texts[1], texts[2], flags, out);
      if (status !== 0) throw this.errorOf(status);
      return memory.u32(out);
    });
    collected.register(this, { native: memory.native, client: this.#client }, this);
    this.#timer = setInterval(() => this.#keepUp(), 1000 / 60);
    this.route = sockets.newest;
    this.route.onNews = (isMessage) => this.#takeNews(isMessage);
    globalThis.addEventListener?.("pagehide", this.#leaveWithPage);
  }

  /** 0 once it is destroyed, which the library refuses. */
  get client(): number {
    return this.#client;
  }

  get state(): State {
    return STATES[this.memory.native._throng_client_state(this.#client)];
  }

  errorOf(status: number): ThrongError {
    if (!this.#isAlive()) return new ThrongError("state", "the client has been destroyed");
    return new ThrongError(ERROR_CODES[status - 1] ?? "internal", this.memory.text(this.memory.native._throng_error_message()));
  }

  run<T>(call: Call<T>): T {
    return this.memory.scope(() => call(this.memory.native, this.#client, this.memory.lend(64)));
  }

  /** Makes a call that returns a status, and reads its result. An error that is `excused` gives undefined. */
  ask<T>(call: Call, read: (out: number) => T, excused: ThrongError["code"]): T | undefined;
  ask<T>(call: Call, read: (out: number) => T): T;
  ask<T>(call: Call, read: (out: number) => T, excused?: ThrongError["code"]): T | undefined {
    return this.run((native, client, out) => {
      const status = call(native, client, out);
      if (status === 0) return read(out);
      if (excused && ERROR_CODES[status - 1] === excused) return undefined;
      throw this.errorOf(status);
    });
  }

  tell(call: Call): void {
    this.ask(call, () => {});
  }

  updateForGame(): void {
    this.#updatedByGame = performance.now();
    this.#update();
  }

  destroy(): void {
    const wasConnected = this.state !== "disconnected";
    this.#stop();
    this.memory.native._throng_client_destroy(this.#client);
    collected.unregister(this);
    this.#client = 0;
    if (wasConnected) this.listeners.emit("disconnected", { detail: "left", value: "" });
  }

  #isAlive(): boolean {
    return this.#client !== 0;
  }

  // A hidden tab's repeating timers may fire once a minute. Its messages still come at once, and a timer that a socket's
  // event sets is late by a second at most. A handshake has no steady messages to go by, so each of its steps is taken.
  #takeNews(isMessage: boolean): void {
    const isPlaying = this.state === "ready" && !this.memory.native._throng_client_is_reconnecting(this.#client);
    this.#keepUp(isMessage && isPlaying ? LEAST_INTERVAL_MS : 0);
    if (!isMessage && this.state !== "disconnected") setTimeout(() => this.#keepUp(), RETRY_MS);
  }

  #keepUp(leastInterval = LEAST_INTERVAL_MS): void {
    const now = performance.now();
    if (now - this.#updatedByGame >= GAME_PATIENCE_MS && now - this.#updated >= leastInterval) this.#update();
  }

  #update(): void {
    if (this.#isUpdating || !this.#isAlive()) return;
    const { native } = this.memory;
    this.#updated = performance.now();
    const status = native._throng_client_update(this.#client);
    if (status !== 0) throw this.errorOf(status);
    this.#isUpdating = true;
    for (let event; (event = native._throng_client_poll(this.#client)); ) this.listeners.read(this.memory, event);
    this.#isUpdating = false;
    if (this.state === "disconnected") this.#stop();
    else this.onUpdate();
  }

  #stop(): void {
    clearInterval(this.#timer);
    this.route.onNews = () => {};
    globalThis.removeEventListener?.("pagehide", this.#leaveWithPage);
  }
}
