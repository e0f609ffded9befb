import { setTimeout } from "node:timers/promises";

const PATIENCE_MS = 30_000;

/** Tries until nothing is thrown, and in the end lets the last error through. */
export async function eventually(attempt) {
  // By the clock, since an attempt may itself wait.
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(100);
    }
  }
}
