// The server's routes, for one key and one user. The key is kept only here, and is never put in a URL.

export const WRONG_KEY = "That is not this server's API key.";

const encoder = new TextEncoder();

/**
 * A header holds bytes, which `fetch` takes as the characters up to U+00FF.
 * @param {string} text
 */
const headerValue = (text) => String.fromCharCode(...encoder.encode(text));

export class Server {
  /** @type {Map<string, string>} */
  #links = new Map();

  /**
   * @param {string} key
   * @param {string} user
   */
  constructor(key, user) {
    this.key = key;
    this.user = user;
  }

  /**
   * Throws the server's reason if it refuses.
   * @param {string} path Relative, so that it works under a proxy's prefix.
   * @param {RequestInit} [options]
   */
  async request(path, options) {
    const headers = { Authorization: headerValue(`Bearer ${this.key}`), "X-User-Id": headerValue(this.user) };
    const response = await fetch(path, { ...options, headers, cache: "no-store" }).catch((cause) => {
      throw new Error("The server cannot be reached.", { cause });
    });
    if (response.ok) return response;
    if (response.status === 401) throw new Error(WRONG_KEY);
    const { detail } = await response.json().catch(() => ({}));
    throw new Error(typeof detail === "string" ? detail : `The server answered with status ${response.status}.`);
  }

  /**
   * @param {string} path
   * @param {RequestInit} [options]
   */
  async json(path, options) {
    return (await this.request(path, options)).json();
  }

  /**
   * An address at which a browser reaches a port without the key. It is renewed for each process that listens there,
   * and each hour, since it expires.
   * @param {{ port: number, pid: number }} listener
   */
  async linkTo({ port, pid }) {
    const name = [port, pid, Math.floor(Date.now() / 3_600_000)].join();
    /** @type {string} */
    const link = this.#links.get(name) ?? (await this.json(`page/api/ports/${port}`, { method: "POST" })).link;
    this.#links.set(name, link);
    return link;
  }
}
