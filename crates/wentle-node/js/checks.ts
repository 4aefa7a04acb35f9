// The checks that every argument passes before it reaches the addon.

import { OBJECT, type Rule, type Rules } from "./rules.js";

export function invalid(message: string): TypeError {
  return Object.assign(new TypeError(message), { code: "ERR_INVALID_ARG_VALUE" });
}

/** Gives `value` if it follows the rule. The message leaves out what may be secret. */
export function checked<T>(name: string, value: T, [expected, accepts]: Rule): T {
  if (accepts(value)) return value;
  const found = typeof value === "number" || value === undefined || value === null ? `, not ${String(value)}` : "";
  throw invalid(`${name} must be ${expected}${found}`);
}

/** Gives `options` if each is known and follows its rule. A misspelt limit must not pass for no limit. */
export function checkedOptions<T extends object>(options: T, rules: Rules<T>, what = "options"): T {
  for (const name in checked(what, options, OBJECT)) {
    if (!Object.hasOwn(rules, name)) {
      throw invalid(`"${name}" is not among the ${what}, which are ${Object.keys(rules).join(", ")}`);
    }
    if (options[name] !== undefined) checked(name, options[name], rules[name]);
  }
  return options;
}
