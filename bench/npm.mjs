// A new sandbox that runs `echo hi`, from Node, beside bashkit and just-bash. Run: `cargo xtask bench npm`.

import assert from "node:assert/strict";

import { Bash as Bashkit } from "@everruns/bashkit";
import { Bash as JustBash } from "just-bash";
import { Sandbox } from "wentle";

const SCRIPT = "echo hi";
const ROUNDS = 10;
const RUNS_PER_ROUND = 200;

const CONTENDERS = {
  async Wentle() {
    const sandbox = await Sandbox.create();
    const result = await sandbox.run(SCRIPT);
    await sandbox.close();
    return result;
  },
  bashkit: () => new Bashkit().execute(SCRIPT),
  "bashkit, blocking the event loop": () => new Bashkit().executeSync(SCRIPT),
  "just-bash": () => new JustBash().exec(SCRIPT),
};

const times = new Map(Object.keys(CONTENDERS).map((name) => [name, []]));
// They take turns, and the first round only warms up.
for (let round = 0; round <= ROUNDS; round++) {
  for (const [name, run] of Object.entries(CONTENDERS)) {
    for (let count = 0; count < RUNS_PER_ROUND; count++) {
      const start = performance.now();
      const { stdout } = await run();
      if (round > 0) times.get(name).push(performance.now() - start);
      assert.equal(stdout, "hi\n");
    }
  }
}

const median = (name) => times.get(name).toSorted((a, b) => a - b)[(ROUNDS * RUNS_PER_ROUND) / 2];
console.log(
  `| New sandbox and \`${SCRIPT}\`, in Node ${process.versions.node} | Median | Wentle's speed |\n|---|---|---|`,
);
for (const name of times.keys()) {
  console.log(
    `| ${name} | ${(median(name) * 1000).toFixed(0)} µs | ${(median(name) / median("Wentle")).toFixed(1)}x |`,
  );
}
