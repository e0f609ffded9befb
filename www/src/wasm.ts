/** What wasm-bindgen generates for each of the two programs, apart from its own exports. */
interface Generated {
  default(): Promise<unknown>;
}

/** Downloads and starts a program that Trunk has put beside the bundles. */
export async function startWasm<Exports>(file: string): Promise<Exports> {
  const program: Generated & Exports = await import(new URL(file, import.meta.url).href);
  await program.default();
  return program;
}
