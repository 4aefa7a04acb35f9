// Both generations of the official TypeScript client, against `wentle mcp` and `/mcp`.
//
// With WENTLE_TEST_LARGE=1 a command also outlives the clients' own limit of a minute.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { describe, test } from "node:test";

import * as second from "@modelcontextprotocol/client";
import { StdioClientTransport as SecondStdio } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const { WENTLE_BINARY, WENTLE_URL, WENTLE_KEY, WENTLE_TEST_LARGE } = process.env;

/** For a busy machine. Nothing waits this long unless it fails. */
const PATIENCE_MS = 300_000;

const UNTIL_READY = "until [ -e /tmp/ready ]; do sleep 0.01; done";

const SECOND = { Client: second.Client, Stdio: SecondStdio, Http: second.StreamableHTTPClientTransport };
const GENERATIONS = {
  first: { Client, Stdio: StdioClientTransport, Http: StreamableHTTPClientTransport },
  second: SECOND,
  "second, with the latest protocol": { ...SECOND, settings: { versionNegotiation: { mode: "auto" } } },
};

/** Returns a function that calls a tool. The test fails if the client has raised `onerror` by its end. */
async function connect(context, generation, transport, moreHeaders) {
  const headers = { Authorization: `Bearer ${WENTLE_KEY}`, "X-User-Id": randomUUID(), ...moreHeaders };
  const client = new generation.Client({ name: "test", version: "0" }, generation.settings);
  await client.connect(
    transport === "http"
      ? new generation.Http(new URL(`${WENTLE_URL}/mcp`), { requestInit: { headers } })
      : new generation.Stdio({ command: WENTLE_BINARY, args: ["mcp"], env: process.env }),
  );
  const errors = [];
  client.onerror = (error) => errors.push(error.message);
  context.after(async () => {
    const raised = [...errors];
    await client.close();
    assert.deepEqual(raised, []);
  });
  // From here on the client checks results against the tools' schemas.
  await client.listTools();
  return (name, given, moreOptions) => {
    const [request, options] = [{ name, arguments: given }, { timeout: PATIENCE_MS, ...moreOptions }];
    return generation.Client === Client ? client.callTool(request, undefined, options) : client.callTool(request, options);
  };
}

const textOf = ({ content }) => content[0].text;

const TESTS = {
  async "no result is too large"(call) {
    const result = await call("exec_command", { cmd: "head -c 2000000 /dev/zero", max_output_tokens: 262144 });
    assert.equal(result.structuredContent.original_token_count, 500_000);
    assert.ok(JSON.stringify(result).length < 1 << 20);
  },

  async "a long call sends progress"(call) {
    let finish;
    const onprogress = () => (finish ??= call("write_file", { path: "/tmp/ready", content: "" }));
    assert.equal(textOf(await call("bash", { command: UNTIL_READY, yield_time_ms: PATIENCE_MS }, { onprogress })), "[no output]\n");
    await finish;
  },

  async "a command outlasts its call, and is picked up again"(call) {
    const left = await call("bash", { command: `${UNTIL_READY}; echo done`, yield_time_ms: 250 });
    await call("write_file", { path: "/tmp/ready", content: "" });
    assert.equal(await outputOf(call, left), "done\n");
  },

  async "a cancelled call is not answered"(call) {
    const canceller = new AbortController();
    const cancelled = call("bash", { command: "echo one | tee /tmp/ready; sleep 1000" }, { signal: canceller.signal });
    await call("exec_command", { cmd: UNTIL_READY, yield_time_ms: 30_000 });
    canceller.abort();
    await assert.rejects(cancelled);
    assert.equal(textOf(await call("bash", { command: "echo two" })), "one\n[the previous command was cancelled here]\ntwo\n");
  },

  async "a relative path follows the shell"(call) {
    await call("bash", { command: "mkdir sub; cd sub" });
    assert.equal(textOf(await call("write_file", { path: "a", content: "" })), "Wrote 0 bytes to /workspace/sub/a");
  },
};

async function outputOf(call, left) {
  const id = Number(/still running with session ID (\d+)/.exec(textOf(left))[1]);
  return (await call("write_stdin", { session_id: id, yield_time_ms: 50_000 })).structuredContent.output;
}

describe("MCP", { concurrency: WENTLE_TEST_LARGE ? true : 4 }, () => {
  for (const [name, generation] of Object.entries(GENERATIONS)) {
    for (const transport of ["stdio", "http"]) {
      const title = (what) => `${name}, ${transport}: ${what}`;
      for (const [what, body] of Object.entries(TESTS)) {
        test(title(what), async (context) => body(await connect(context, generation, transport)));
      }

      test(title("a command outlives the client's patience"), { skip: !WENTLE_TEST_LARGE }, async (context) => {
        const call = await connect(context, generation, transport);
        const left = await call("bash", { command: "sleep 63; echo done" }, { timeout: undefined });
        assert.equal(await outputOf(call, left), "done\n");
      });
    }

    test(`${name}: a request that cannot be read is answered`, async (context) => {
      const call = await connect(context, generation, "stdio");
      await assert.rejects(call("write_file", { path: "a", content: "\ud83d" }), /half of a surrogate pair/);
      await assert.rejects(call("write_file", { path: "a", content: "x".repeat(17 << 20) }), /limit of 16 MiB/);
      assert.equal(textOf(await call("bash", { command: "ls" })), "[no output]\n");
    });

    test(`${name}: a foreign origin is refused`, async (context) => {
      await connect(context, generation, "http", { Origin: "http://localhost:6274" });
      await assert.rejects(connect(context, generation, "http", { Origin: "https://other.example" }), /Origin|403/);
    });
  }
});
