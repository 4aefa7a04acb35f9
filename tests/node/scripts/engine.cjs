// Where QuickJS has been made to behave as V8 does.
const { AsyncLocalStorage } = require("node:async_hooks");
const v8 = require("node:v8");
const vm = require("node:vm");

function show(action) {
  try {
    console.log(action());
  } catch (error) {
    console.log(error.stack.split("\n", 2).join("\n").replace(__dirname, ""));
  }
}

const thing = { part: { size: 1 }, make: () => ({}) };
show(() => thing.part.size(1, thing ? 2 : 3));
show(() => thing.make().absent());
show(() => new thing.Absent());
show(() => thing.absent.size);
show(() => {
  throw new (class Custom extends RangeError {})(
    "on a later line",
  );
});

const sandbox = vm.createContext({ a: 1 });
console.log(vm.runInContext("var b = a + 1; function f() {} let c = 3; [typeof absent, b, c].join()", sandbox));
console.log(Object.keys(sandbox).sort(), vm.runInNewContext("[]") instanceof Array);
show(() => vm.runInContext("try { absent } catch (error) { error.message }", sandbox));

const value = { map: new Map([[1, new Date(0)]]), list: [1.5, -2n], bytes: Uint8Array.of(1), pattern: /a/gi, text: "é€" };
value.self = value;
console.log(structuredClone(value), v8.deserialize(v8.serialize(value)), new Map([[1, 2]]).entries());
console.log({ "Ã¸": 1, ø: 2 }, [3, 1, 2, 5, 4].sort((one, other) => (one % 2 ? -1 : other % 2)));
const long = "x".repeat(9000);
// eslint-disable-next-line eqeqeq
console.log(long + long == "x".repeat(18000));
console.log(new WeakRef({ lives: "to the end of the job" }).deref());

console.log(["b", "A", "a", "é", "_x", "10", "2"].sort((one, other) => one.localeCompare(other, "en-US")));
console.log((1234567.891).toLocaleString("en-US"), new Date(1e12).toLocaleDateString("en-US", { timeZone: "UTC" }));

const storage = new AsyncLocalStorage();
for (const name of ["first", "second"]) {
  storage.run(name, async () => {
    await null;
    await new Promise((resolve) => setImmediate(resolve));
    console.log(storage.getStore());
  });
}
globalThis.storage = storage;
process.once("beforeExit", () => storage.run("imported", () => import("data:text/javascript,console.log(storage.getStore())")));
