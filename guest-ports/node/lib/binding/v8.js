// The statistics of the `v8` module, as far as QuickJS has them.
"use strict";

const { partial } = require("errors");

const FIELDS = [
  "kTotalHeapSizeIndex",
  "kTotalPhysicalSizeIndex",
  "kUsedHeapSizeIndex",
  "kMallocedMemoryIndex",
  "kHeapSizeLimitIndex",
  "kTotalAvailableSize",
  "kTotalAvailableSizeIndex",
  "kTotalHeapSizeExecutableIndex",
  "kDoesZapGarbageIndex",
  "kPeakMallocedMemoryIndex",
  "kNumberOfNativeContextsIndex",
  "kNumberOfDetachedContextsIndex",
  "kTotalGlobalHandlesSizeIndex",
  "kUsedGlobalHandlesSizeIndex",
  "kExternalMemoryIndex",
];

const heapStatisticsBuffer = new Float64Array(FIELDS.length);

module.exports = partial("The v8 module", {
  ...Object.fromEntries(FIELDS.map((name, i) => [name, i])),
  heapStatisticsBuffer,
  updateHeapStatisticsBuffer() {
    const [used, os] = [engine.heapSize(), require("binding/os")];
    heapStatisticsBuffer.set([used, used, used, used, os.getTotalMem(), os.getFreeMem(), os.getFreeMem()]);
  },
  kHeapSpaces: [],
  detailLevel: { BRIEF: 0, DETAILED: 1 },
  cachedDataVersionTag: () => 0,
  isStringOneByteRepresentation: (text) => !/[^\0-\xff]/.test(text),
  // Scripts use this to reach `gc` in a new context. V8's other flags change no result.
  setFlagsFromString(flags) {
    if (/--expose[-_]gc/.test(flags)) require("options").options["--expose-gc"] = true;
  },
});
