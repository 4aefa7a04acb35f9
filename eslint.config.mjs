import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "**/vendor/"] },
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
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
