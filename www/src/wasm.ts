/** What wasm-bindgen generates for each program, apart from its own exports. */
interface Generated {
  default(options?: { module_or_path: BufferSource }): Promise<unknown>;
}

/** Where the programs are, and how to read one where `fetch` cannot. */
export interface Site {
  base: string | URL;
  read?(file: URL): Promise<BufferSource>;
}

const started = new Set<string>();
let restarts = 0;

/** Downloads and starts a new instance of a program that Trunk has built. */
export async function startWasm<Exports>(
  name: string,
  site: Site = { base: import.meta.url },
): Promise<Exports> {
  const script = new URL(`${name}.js`, site.base);
  // A module's URL is evaluated once, and a failure is remembered too. So each further start takes a new one.
  if (started.has(script.href)) script.search = `start=${++restarts}`;
  else started.add(script.href);
  const program: Generated & Exports = await import(script.href);
  const bytes = await site.read?.(new URL(`${name}_bg.wasm`, site.base));
  await program.default(bytes && { module_or_path: bytes });
  return program;
}
