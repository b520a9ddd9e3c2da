// Node has a WebSocket of its own only from version 22 on.
import NodeWebSocket from "ws";

export function openWebSocket(url: string): WebSocket {
  return new NodeWebSocket(url, { perMessageDeflate: false }) as unknown as WebSocket;
}
