// CommonJS in both builds, since only `require` loads an addon.

import type { Addon } from "./native.js" with { "resolution-mode": "import" };

// eslint-disable-next-line @typescript-eslint/no-require-imports
export = require("../../wentle.node") as Addon;
