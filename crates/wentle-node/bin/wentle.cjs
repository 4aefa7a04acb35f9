#!/usr/bin/env node
require("../wentle.node").main(process.argv.length - 2);
