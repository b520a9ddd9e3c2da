import { Actors } from "./actors.js";
import type { EventKind, EventOf } from "./events.js";
import { Handle, loadLibrary } from "./handle.js";
import { Pawn } from "./pawn.js";
import { Relevancy } from "./relevancy.js";
import { readJoinProgress, readValue } from "./structs.js";
import { Terrain } from "./terrain.js";
import { type Game, type JoinProgress, type State, type Stats, ThrongError } from "./types.js";

export interface ConnectOptions {
  token?: string;
  /** The server's public key. A token goes beyond loopback only with it. */
  serverKey?: string;
  /** Resolve once the game's description has come, and wait there for `enterWorld`. */
  loadFirst?: boolean;
  /** Hold each actor's montages until `setReadyToAnimate`. */
  holdMontages?: boolean;
  /** Up to 16 geometries that were kept from earlier joins. */
  geometries?: readonly Uint8Array[];
  /** Called on each update until the world has arrived. */
  onProgress?: (progress: JoinProgress) => void;
  /** Called before the first update, for listeners that want the events of the join. */
  onCreate?: (client: Client) => void;
  /** Gives the join up. */
  signal?: AbortSignal;
}

/** One player's connection. It updates itself whenever the game does not, and resumes by itself. */
export class Client {
  readonly actors: Actors;
  readonly pawn: Pawn;
  readonly terrain: Terrain;
  readonly relevancy: Relevancy;
  #handle: Handle;
  #game?: Game;

  /** @internal */
  constructor(handle: Handle) {
    this.#handle = handle;
    this.actors = new Actors(handle);
    this.pawn = new Pawn(handle);
    this.terrain = new Terrain(handle);
    this.relevancy = new Relevancy(handle);
    this.on("tuned", () => (this.#game = undefined));
  }

  get state(): State {
    return this.#handle.state;
  }

  /** The state stays as it was meanwhile, and requests wait. */
  get isReconnecting(): boolean {
    return this.#handle.memory.native._throng_client_is_reconnecting(this.#handle.client) !== 0;
  }

  /** The server's clock, as of the last update. */
  get time(): number {
    return this.#handle.memory.native._throng_client_time(this.#handle.client);
  }

  get game(): Game {
    this.#game ??= this.#handle.ask((native, client, out) => native._throng_client_describe_game(client, out), this.#readRecord<Game>);
    return this.#game;
  }

  get stats(): Stats {
    return this.#handle.ask((native, client, out) => native._throng_client_get_stats(client, out), this.#readRecord<Stats>);
  }

  get joinProgress(): JoinProgress {
    const { memory } = this.#handle;
    return this.#handle.ask((native, client, out) => native._throng_client_get_join_progress(client, out), (out) => readJoinProgress(memory, memory.u32(out)));
  }

  /** Receives, predicts, sends and calls the listeners. Call it before you draw a frame, for that frame's poses. */
  update(): void {
    this.#handle.updateForGame();
  }

  /** Returns a function that removes the listener. */
  on<Kind extends EventKind>(kind: Kind, listener: (event: EventOf<Kind>) => void): () => void {
    return this.#handle.listeners.add(kind, listener);
  }

  /** The next such event that passes the test. It rejects if the client is disconnected first. */
  next<Kind extends EventKind>(kind: Kind, test: (event: EventOf<Kind>) => boolean = () => true): Promise<EventOf<Kind>> {
    return new Promise((resolve, reject) => {
      if (this.state === "disconnected") throw new ThrongError("state", "the client is disconnected");
      const settle = (finish: () => void) => {
        for (const remove of removers) remove();
        finish();
      };
      const removers = [
        this.on(kind, (event) => test(event) && settle(() => resolve(event))),
        this.on("disconnected", (event) => settle(() => reject(this.#errorOf(event)))),
      ];
    });
  }

  /** For a client that connected with `loadFirst`. It resolves once the world has arrived. */
  async enterWorld(): Promise<void> {
    this.#handle.tell((native, client) => native._throng_client_enter_world(client));
    await this.next("ready");
  }

  /** Delivers what is queued, and then disconnects. */
  async leave(): Promise<void> {
    if (this.state === "disconnected") return;
    const left = this.next("disconnected");
    this.#handle.tell((native, client) => native._throng_client_leave(client));
    await left;
  }

  /** Leaves without waiting, and frees its memory now instead of when it is collected. */
  destroy(): void {
    this.#handle.destroy();
  }

  #readRecord = <T>(out: number): T => readValue(this.#handle.memory, this.#handle.memory.u32(out)) as T;

  #errorOf({ detail, value }: EventOf<"disconnected">): ThrongError {
    const { url, failure } = this.#handle.route;
    const cause = detail === "timeout" && failure ? `${failure}; is the server's WebSocket at ${url}, and open to this origin?` : value;
    return new ThrongError("disconnected", typeof cause === "string" && cause ? `${detail}: ${cause}` : detail, detail);
  }
}

/** Joins the server at a URL such as ws://127.0.0.1:7779, and resolves once the world has arrived. */
export async function connect(url: string, options: ConnectOptions = {}): Promise<Client> {
  const sockets = await loadLibrary();
  options.signal?.throwIfAborted();
  const handle = new Handle(sockets, url, options);
  const client = new Client(handle);
  const giveUp = () => handle.destroy();
  options.signal?.addEventListener("abort", giveUp);
  try {
    for (const bytes of options.geometries ?? []) {
      handle.tell((native, own) => native._throng_client_offer_geometry(own, handle.memory.lendBytes(bytes), bytes.length));
    }
    if (options.onProgress) {
      handle.onUpdate = () => {
        if (client.state === "ready") handle.onUpdate = () => {};
        options.onProgress?.(client.joinProgress);
      };
    }
    options.onCreate?.(client);
    await client.next(options.loadFirst ? "welcomed" : "ready");
    return client;
  } catch (error) {
    handle.destroy();
    throw options.signal?.aborted ? options.signal.reason : error;
  } finally {
    options.signal?.removeEventListener("abort", giveUp);
  }
}

/** Such as "2.0.0". */
export async function libraryVersion(): Promise<string> {
  const { memory } = await loadLibrary();
  return memory.text(memory.native._throng_library_version());
}
