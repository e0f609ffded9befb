import { setTimeout } from "node:timers/promises";

/** Tries until nothing is thrown, and in the end lets the last error through. */
export async function eventually(attempt) {
  for (let tries = 0; tries < 300; tries++) {
    try {
      return await attempt();
    } catch {
      await setTimeout(100);
    }
  }
  return attempt();
}
