// `net.SocketAddress` and `net.BlockList`.
"use strict";

const { AF_INET, AF_INET6 } = engine.constants.system;
const { pack, unpack, hostBytes } = require("address");
const { Shared } = require("clone");
const { coded } = require("errors");

class SocketAddress extends Shared {
  #flowLabel;

  constructor(host, port, family, flowLabel) {
    super();
    const packed = pack(family, host, port);
    if (!packed) throw coded(Error, "ERR_INVALID_ADDRESS", "Invalid socket address");
    Object.assign(this, unpack(packed), { bits: family === AF_INET ? 32 : 128 });
    // An IPv4 address counts as the IPv6 address that maps it.
    this.number = hostBytes(packed).reduce(
      (number, byte) => (number << 8n) | BigInt(byte),
      family === AF_INET ? 0xffffn : 0n,
    );
    this.#flowLabel = family === AF_INET ? 0 : flowLabel;
  }

  flowlabel() {
    return this.#flowLabel;
  }

  detail(result) {
    const { address, port, bits } = this;
    return Object.assign(result, {
      address,
      port,
      family: bits === 32 ? AF_INET : AF_INET6,
      flowlabel: this.#flowLabel,
    });
  }
}

class BlockList extends Shared {
  #rules = [];

  #add(text, first, last) {
    return this.#rules.unshift({ text, first, last }) > 0;
  }

  addAddress({ family, address, number }) {
    return this.#add(`Address: ${family} ${address}`, number, number);
  }

  addRange(first, last) {
    return (
      first.number <= last.number &&
      this.#add(`Range: ${first.family} ${first.address}-${last.address}`, first.number, last.number)
    );
  }

  addSubnet({ family, address, number, bits }, prefix) {
    const hosts = (1n << BigInt(bits - prefix)) - 1n;
    return this.#add(`Subnet: ${family} ${address}/${prefix}`, number & ~hosts, number | hosts);
  }

  check({ number }) {
    return this.#rules.some(({ first, last }) => first <= number && number <= last);
  }
  getRules() {
    return this.#rules.map(({ text }) => text);
  }
}

module.exports = { AF_INET, AF_INET6, SocketAddress, BlockList };
