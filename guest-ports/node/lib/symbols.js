// The symbols that Node's library shares with its bindings. Each is made when it is first asked for.
"use strict";

const onDemand = (make) => new Proxy({ __proto__: null }, { get: (made, name) => (made[name] ??= make(name)) });

module.exports = { symbols: onDemand(Symbol), privateSymbols: onDemand(engine.privateSymbol) };
