// The clock and the milestones of `perf_hooks`.
"use strict";

const { calls } = engine;
const { missing } = require("errors");
const { startedAt, metrics } = require("loop");

const numbered = (prefix, names) =>
  Object.fromEntries(names.map((name, i) => [`NODE_PERFORMANCE_${prefix}_${name}`, i]));

const MILESTONES = [
  "TIME_ORIGIN_TIMESTAMP",
  "TIME_ORIGIN",
  "ENVIRONMENT",
  "NODE_START",
  "V8_START",
  "LOOP_START",
  "LOOP_EXIT",
  "BOOTSTRAP_COMPLETE",
];

const now = () => (calls.nanoseconds() - startedAt) / 1e6;

// The first is in microseconds since 1970, and the rest in nanoseconds on the monotonic clock.
const milestones = [(Date.now() - now()) * 1e3, startedAt, startedAt, startedAt, startedAt, -1, -1, -1];
Object.defineProperty(milestones, MILESTONES.indexOf("LOOP_START"), { get: () => metrics.startedAt });

module.exports = {
  constants: { ...numbered("MILESTONE", MILESTONES), ...numbered("ENTRY_TYPE", ["GC", "HTTP", "HTTP2", "NET", "DNS"]) },
  milestones,
  now,
  observerCounts: new Uint32Array(5),
  markBootstrapComplete() {
    milestones[MILESTONES.indexOf("BOOTSTRAP_COMPLETE")] = calls.nanoseconds();
  },
  loopIdleTime: () => metrics.idleNanoseconds / 1e6,
  uvMetricsInfo: () => [metrics.turns, 0, 0],
  setupObservers() {},
  installGarbageCollectionTracking() {},
  removeGarbageCollectionTracking() {},
  Histogram: missing("A histogram"),
  createELDHistogram: missing("A histogram"),
};
