// Ports of the host's, on loopback, that lead to servers in a session's sandbox.

import { once } from "node:events";
import { type AddressInfo, type Server, type Socket, createServer } from "node:net";

import type { Sandbox } from "../index.js";

export const HOST = "127.0.0.1";

export class ExposedPorts {
  readonly #listeners = new Map<number, Promise<Server>>();
  readonly #clients = new Set<Socket>();

  /** `sandbox` gives the present one, since stopping a session replaces it. */
  constructor(private readonly sandbox: () => Sandbox) {}

  /** The host's port that leads to `port`. It stays the same until `close`. */
  async expose(port: number): Promise<number> {
    const listener = this.#listeners.get(port) ?? this.#listen(port);
    this.#listeners.set(port, listener);
    try {
      return ((await listener).address() as AddressInfo).port;
    } catch (error) {
      this.#listeners.delete(port);
      throw error;
    }
  }

  /** Frees the host's ports, and hangs up on their clients. */
  async close(): Promise<void> {
    for (const listener of await Promise.allSettled(this.#listeners.values())) {
      if (listener.status === "fulfilled") listener.value.close();
    }
    for (const client of this.#clients) client.resetAndDestroy();
  }

  async #listen(port: number): Promise<Server> {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => this.#serve(client, port));
    await once(server.listen(0, HOST).unref(), "listening");
    // From now on an error costs one client, as when this process is out of descriptors.
    return server.on("error", () => {});
  }

  /** A failure resets the connection, since a plain close would pass for the end of the response. */
  #serve(client: Socket, port: number): void {
    this.#clients.add(client);
    client.on("close", () => this.#clients.delete(client));
    try {
      const guest = this.sandbox().connect(port);
      guest.on("error", () => client.resetAndDestroy());
      client.on("error", () => guest.destroy());
      client.pipe(guest).pipe(client);
    } catch {
      client.on("error", () => {}).resetAndDestroy();
    }
  }
}
