// The WebSockets behind page_transport.cpp. Each client has one route, with a socket for each connection.
import { openWebSocket } from "#websocket";
import type { Memory } from "./memory.js";

export interface Route {
  url: string;
  sockets: Map<number, WebSocket>;
  /** Why the last socket failed. A browser seldom says. */
  failure: string;
  /** Called once a socket has opened, closed or brought a message. */
  onNews(isMessage: boolean): void;
}

const UrlKind = { invalid: 0, remote: 1, loopback: 2 } as const;

export class Sockets {
  memory!: Memory;
  /** That of the client that was made last. */
  newest!: Route;
  #routes = new Map<number, Route>();

  addRoute(transport: number, text: number): number {
    const given = this.memory.text(text);
    if (!/^wss?:\/\//i.test(given) || !URL.canParse(given)) return UrlKind.invalid;
    const url = new URL(given);
    this.newest = { url: url.href, sockets: new Map(), failure: "", onNews() {} };
    this.#routes.set(transport, this.newest);
    return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname) ? UrlKind.loopback : UrlKind.remote;
  }

  removeRoute(transport: number): void {
    for (const socket of this.#routes.get(transport)?.sockets.values() ?? []) socket.close();
    this.#routes.delete(transport);
  }

  /** `url` is that of an edge, or empty for the route's own. */
  open(transport: number, peer: number, url: number): void {
    const route = this.#routes.get(transport);
    if (!route) return;
    const { memory } = this;
    // Another transport may come to have the same address.
    const isLive = () => this.#routes.get(transport) === route;
    const end = (code: number) => {
      route.sockets.delete(peer);
      if (isLive()) memory.native._throng_page_on_close(transport, peer, code);
      route.onNews(false);
    };

    let socket: WebSocket;
    try {
      socket = openWebSocket(memory.text(url) || route.url);
    } catch (error) {
      route.failure = String(error);
      return queueMicrotask(() => end(0));
    }
    route.sockets.set(peer, socket);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      if (isLive()) memory.native._throng_page_on_open(transport, peer);
      route.onNews(false);
    };
    socket.onerror = (event) => (route.failure = (event as ErrorEvent).message || "the browser could not connect");
    socket.onclose = ({ code }) => end(code);
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
      if (!isLive()) return;
      const bytes = typeof data === "string" ? new Uint8Array() : new Uint8Array(data);
      memory.scope(() => memory.native._throng_page_on_message(transport, peer, memory.lendBytes(bytes), bytes.length));
      route.onNews(true);
    };
  }

  write(transport: number, peer: number, bytes: number, size: number): void {
    const socket = this.#routes.get(transport)?.sockets.get(peer);
    if (socket && socket.readyState === socket.OPEN) socket.send(this.memory.native.HEAPU8.slice(bytes, bytes + size));
  }

  close(transport: number, peer: number, code: number): void {
    this.#routes.get(transport)?.sockets.get(peer)?.close(code);
  }
}
