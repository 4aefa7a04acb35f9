// Finds the binding that Node's library asks for. The large ones have a file each in binding/, and the small ones are here.
"use strict";

const { constants, types } = engine;
const realm = require("realm");
const { coded, missing, partial, uv, uvErrors, describe } = require("errors");

const IN_FILES = new Set(
  `blob block_list buffer builtins cares_wrap constants contextify crypto encoding_binding fs fs_dir
  fs_event_wrap http_parser icu messaging module_wrap modules os performance pipe_wrap process_methods process_wrap serdes
  spawn_sync string_decoder tcp_wrap tty_wrap udp_wrap url util v8 zlib`.split(/\s+/),
);

// Their modules load, and fail where they are used.
const MISSING = {
  __proto__: null,
  heap_utils: "A heap snapshot",
  internal_only_v8: "A heap query",
  js_stream: "A handle made from a stream",
  sqlite: "node:sqlite",
  stream_pipe: "HTTP/2",
  tls_wrap: "TLS within the sandbox",
  wasi: "node:wasi",
  watchdog: "Tracing SIGINT",
};

const ignore = () => {};

const small = {
  __proto__: null,

  async_context_frame: () => ({}),

  async_wrap() {
    const { constants: indices, counts, ids, idStack, resources, library, ...callbacks } = require("callbacks");
    const collected = new FinalizationRegistry(
      ({ asyncId, state }) => state?.destroyed || callbacks.noteDestroyed(asyncId),
    );
    return {
      constants: indices,
      async_hook_fields: counts,
      async_id_fields: ids,
      async_ids_stack: idStack,
      execution_async_resources: resources,
      Providers: { NONE: 0, PROMISE: 1 },
      pushAsyncContext: callbacks.enter,
      popAsyncContext: callbacks.leave,
      clearAsyncIdStack: callbacks.leaveAll,
      executionAsyncResource: (index) => resources[index],
      queueDestroyAsyncId: callbacks.noteDestroyed,
      registerDestroyHook: (resource, asyncId, state) => collected.register(resource, { asyncId, state }),
      setupHooks: (hooks) => {
        library.hooks = hooks;
      },
      setCallbackTrampoline: (trampoline) => {
        library.trampoline = trampoline;
      },
      // They are in the order of QuickJS's JSPromiseHookType.
      setPromiseHooks(...hooks) {
        engine.hooks.followPromise = (event, promise, parent) => {
          try {
            hooks[event]?.(promise, parent);
          } catch (error) {
            require("fatal").reportUncaught(error);
          }
        };
        engine.followPromises(hooks.some(Boolean));
      },
    };
  },

  config: () => ({
    hasIntl: true,
    hasOpenSSL: true,
    hasNodeOptions: true,
    hasInspector: false,
    hasTracing: false,
    isDebugBuild: false,
    noBrowserGlobals: false,
    openSSLIsBoringSSL: false,
    bits: 32,
    getDefaultLocale: () => "en-US",
  }),

  credentials: () => require("binding/process_methods").credentials,

  errors() {
    const { exitCodes, enhancers, reportUncaught } = require("fatal");
    const { setFormat, topOf, lineAt } = require("stack");
    return {
      exitCodes,
      triggerUncaughtException: reportUncaught,
      setPrepareStackTraceCallback: setFormat,
      setEnhanceStackForFatalException: (before, after) => Object.assign(enhancers, { before, after }),
      setSourceMapsEnabled: ignore,
      setGetSourceMapErrorSource: ignore,
      setMaybeCacheGeneratedSourceMap: ignore,
      noSideEffectsToString: (value) =>
        Object(value) === value ? `#<${require("stack").constructorName(value)}>` : String(value),
      getErrorSourcePositions(error) {
        const position = topOf(error) ?? [];
        const { text = "", before = "" } = lineAt(position) ?? {};
        return {
          sourceLine: text,
          scriptResourceName: position[0],
          lineNumber: position[1],
          startColumn: before.length,
        };
      },
    };
  },

  http2: () =>
    partial("HTTP/2", {
      constants: { HTTP2_HEADER_STATUS: ":status", HTTP2_HEADER_METHOD: ":method", HTTP2_HEADER_PATH: ":path" },
      settingsBuffer: new Uint32Array(32),
      optionsBuffer: new Uint32Array(32),
      setCallbackFunctions: ignore,
    }),

  inspector: () => ({}),

  mksnapshot: () => ({
    isBuildingSnapshotBuffer: [0],
    setSerializeCallback: ignore,
    setDeserializeCallback: ignore,
    setDeserializeMainFunction: ignore,
  }),

  options() {
    const { options, defaults, commandOnly, aliases } = require("options");
    const [kAllowedInEnvvar, kDisallowedInEnvvar, kBoolean, kString] = [0, 1, 2, 5];
    const infoOf = ([name, value]) => [
      name,
      {
        envVarSettings: name in commandOnly ? kDisallowedInEnvvar : kAllowedInEnvvar,
        type: typeof value === "boolean" ? kBoolean : kString,
      },
    ];
    return {
      envSettings: { kAllowedInEnvvar, kDisallowedInEnvvar },
      types: { kBoolean, kString },
      getCLIOptionsValues: () => options,
      getCLIOptionsInfo: () => ({
        options: new Map(Object.entries(defaults).map(infoOf)),
        aliases: new Map(Object.entries(aliases).map(([short, long]) => [short, [long]])),
      }),
      getEmbedderOptions: () => ({ noGlobalSearchPaths: !options["--global-search-paths"] }),
    };
  },

  permission: () => ({ has: () => true }),

  // npm's packages read the report to learn which C library their addons should be built for.
  report() {
    const binding = {
      getReport: () => JSON.stringify({ header: { arch: realm.process.arch, platform: "linux" }, libuv: [], sharedObjects: [] }),
    };
    const settings = {
      Directory: "",
      Filename: "",
      Signal: "SIGUSR2",
      Compact: false,
      ExcludeNetwork: false,
      ExcludeEnv: false,
      ReportOnFatalError: false,
      ReportOnSignal: false,
      ReportOnUncaughtException: false,
    };
    for (const name in settings) {
      binding[`${name.startsWith("Report") ? "should" : "get"}${name}`] = () => settings[name];
      binding[`set${name}`] = (value) => {
        settings[name] = value;
      };
    }
    return partial("A diagnostic report", binding);
  },

  sea: () => partial("A single executable", { isSea: () => false, isExperimentalSeaWarningNeeded: () => false }),

  signal_wrap() {
    const { Handle, isActive, release } = require("loop");
    const { listen, forget } = require("signals");
    class Signal extends Handle {
      #number;
      #listener = (number) => Handle.emit(this, "onsignal", number);

      constructor() {
        super("SIGNALWRAP");
      }
      start(number) {
        return listen((this.#number = number), this.#listener);
      }
      stop() {
        forget(this.#number, this.#listener);
      }
      [release]() {
        this.stop();
      }
      [isActive]() {
        return this.#number !== undefined;
      }
    }
    return { Signal };
  },

  stream_wrap: () => require("stream").binding,

  symbols: () => require("symbols").symbols,

  task_queue() {
    const { tickInfo, library, runMicrotasks } = require("callbacks");
    const [kPromiseRejectWithNoHandler, kPromiseHandlerAddedAfterReject] = [0, 1];
    return {
      tickInfo,
      runMicrotasks,
      enqueueMicrotask: engine.enqueueMicrotask,
      promiseRejectEvents: {
        kPromiseRejectWithNoHandler,
        kPromiseHandlerAddedAfterReject,
        kPromiseRejectAfterResolved: 2,
        kPromiseResolveAfterResolved: 3,
      },
      setTickCallback: (callback) => {
        library.runTicks = callback;
      },
      setPromiseRejectCallback(callback) {
        engine.hooks.trackRejection = (promise, reason, isHandled) =>
          callback(isHandled ? kPromiseHandlerAddedAfterReject : kPromiseRejectWithNoHandler, promise, reason);
      },
    };
  },

  timers() {
    const { timers, immediates, now } = require("loop");
    return {
      immediateInfo: immediates.info,
      timeoutInfo: timers.counts,
      getLibuvNow: now,
      setupTimers(runImmediates, runTimers) {
        immediates.run = runImmediates;
        timers.run = runTimers;
      },
      scheduleTimer: (delay) => {
        timers.due = now() + delay;
      },
      toggleTimerRef: (keepsAlive) => {
        timers.keepsAlive = keepsAlive;
      },
      toggleImmediateRef: ignore,
    };
  },

  trace_events: () => ({
    trace: ignore,
    setTraceCategoryStateUpdateHandler: ignore,
    getEnabledCategories: ignore,
    isTraceCategoryEnabled: () => false,
    getCategoryEnabledBuffer: () => new Uint8Array(1),
  }),

  types: () => ({
    ...Object.fromEntries(Object.getOwnPropertyNames(types).map((name) => [name, types[name]])),
    isExternal: () => false,
    isEventTarget: (value) => realm.builtin("internal/event_target").isEventTarget(value),
    isBoxedPrimitive: (value) =>
      types.isNumberObject(value) ||
      types.isStringObject(value) ||
      types.isBooleanObject(value) ||
      types.isBigIntObject(value) ||
      types.isSymbolObject(value),
    // These are proxies only here.
    isProxy: (value) => types.isProxy(value) && !require("binding/util").disguised.has(value),
  }),

  uv: () => ({
    ...Object.fromEntries(Object.keys(constants.uv).map((name) => [`UV_${name}`, uv[name]])),
    errname: (number) => describe(number)[0],
    getErrorMessage: (number) => describe(number)[1],
    getErrorMap: () => new Map(uvErrors),
  }),

  wasm_web_api: () => ({ setImplementation: ignore }),

  worker: () => ({
    isMainThread: true,
    isInternalThread: false,
    ownsProcessState: true,
    threadId: 0,
    threadName: "",
    resourceLimits: undefined,
    kMaxYoungGenerationSizeMb: 0,
    kMaxOldGenerationSizeMb: 1,
    kCodeRangeSizeMb: 2,
    kStackSizeMb: 3,
    kTotalResourceLimitCount: 4,
    getEnvMessagePort: ignore,
    Worker: missing("A worker thread"),
  }),
};

module.exports = function getInternalBinding(name) {
  if (name in small) return small[name]();
  if (IN_FILES.has(name)) return require(`binding/${name}`);
  if (name in MISSING) return partial(MISSING[name]);
  throw coded(Error, "ERR_INVALID_MODULE", `No such binding: ${name}`);
};
