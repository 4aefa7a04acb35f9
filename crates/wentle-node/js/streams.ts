// The addon's readers and writers as Node's streams.

import { Duplex, Readable, Writable } from "node:stream";

import type * as native from "./native.js";
import { wait } from "./operation.js";

type Done = (error?: Error | null) => void;

const owners = new WeakMap<object, object>();

function reading(reader: native.Reader) {
  const next = async () => wait(reader.read());
  return {
    read(this: Readable) {
      next().then(
        (chunk) => this.push(chunk),
        (error: Error) => this.destroy(error),
      );
    },
  };
}

function writing(writer: native.Writer) {
  const perform = async (start: () => native.Operation<void>) => wait(start());
  return {
    write: (chunk: Buffer, _: string, done: Done) => void perform(() => writer.write(chunk)).then(() => done(), done),
    final: (done: Done) => void perform(() => writer.end()).then(() => done(), done),
  };
}

function closing(...ends: { close(): void }[]) {
  return {
    destroy(error: Error | null, done: Done) {
      ends.forEach((end) => end.close());
      done(error);
    },
  };
}

export function readable(reader: native.Reader, highWaterMark?: number): Readable {
  return new Readable({ ...reading(reader), ...closing(reader), highWaterMark });
}

export function writable(writer: native.Writer): Writable {
  return new Writable({ ...writing(writer), ...closing(writer) });
}

export function duplex(reader: native.Reader, writer: native.Writer): Duplex {
  return new Duplex({ ...reading(reader), ...writing(writer), ...closing(reader, writer) });
}

/**
 * Prepares a stream whose other end is a guest's. While it is in use, `owner` is not collected. Its errors reach
 * callbacks, iterators and listeners, but with none of those a guest that closes its end cannot end the program.
 */
export function toGuest<T extends Readable | Writable>(stream: T, owner: object): T {
  owners.set(stream, owner);
  stream.on("error", () => {});
  return stream;
}
