import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "**/vendor/", "tests/node/project/"] },
  // The Node package extends these settings for TypeScript, and `cargo xtask test-npm` lints it.
  { ignores: ["crates/wentle-node/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      // A terminal's protocol is made of them.
      "no-control-regex": "off",
    },
  },
  { files: ["crates/wentle-server/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["guest-ports/node/lib/**"],
    languageOptions: { sourceType: "commonjs", globals: { engine: "readonly" } },
  },
  { files: ["bench/npm.mjs", "tests/**"], languageOptions: { globals: globals.node } },
];
