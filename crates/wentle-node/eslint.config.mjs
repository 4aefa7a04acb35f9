import typescript from "typescript-eslint";

import shared from "../../eslint.config.mjs";

export default typescript.config(
  { ignores: ["build/", "dist/"] },
  ...shared,
  { languageOptions: { globals: { process: "readonly" } } },
  {
    files: ["**/*.{ts,cts}"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }] },
      ],
      // An async method reports a bad argument by its promise, as it does every other failure.
      "@typescript-eslint/require-await": "off",
    },
  },
);
