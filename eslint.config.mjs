// For the TypeScript. The inspector's plain JavaScript has .eslintrc.json, for Debian's older ESLint.
import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["build", "**/dist"] },
  ...[js.configs.recommended, ...typescript.configs.strict].map((rules) => ({ ...rules, files: ["**/*.ts"] })),
];
