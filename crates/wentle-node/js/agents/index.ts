// A sandbox client for the OpenAI Agents SDK. It needs `@openai/agents-core`, which `@openai/agents` brings.

export { WentleSandboxClient, type WentleSandboxClientOptions } from "./client.js";
export type { WentleSandboxSession, WentleSandboxSessionState } from "./session.js";
