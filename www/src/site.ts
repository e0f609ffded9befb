import { importAfresh } from "./modules";

/** What wasm-bindgen generates for each program, apart from its own exports. */
interface Generated {
  default(options?: { module_or_path: BufferSource | Response }): Promise<unknown>;
}

/** Where the programs are, and how to read one where `fetch` cannot. */
export interface Site {
  locate(name: string): URL;
  read?(file: URL): Promise<BufferSource>;
}

const OWN_SITE: Site = { locate: (name) => new URL(name, import.meta.url) };

/** Starts a new instance of a program that Trunk has built. Without `code` it downloads that too. */
export async function startWasm<Exports>(
  name: string,
  site = OWN_SITE,
  code?: Promise<BufferSource | Response> | BufferSource,
): Promise<Exports> {
  const [program, bytes] = await Promise.all([
    importAfresh<Generated & Exports>(site.locate(`${name}.js`)),
    code ?? site.read?.(site.locate(`${name}_bg.wasm`)),
  ]);
  await program.default(bytes && { module_or_path: bytes });
  return program;
}

async function fetchFile(path: string, site = OWN_SITE): Promise<Response> {
  const file = site.locate(path);
  if (site.read) return new Response(await site.read(file));
  const response = await fetch(file);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response;
}

export async function fetchText(path: string): Promise<string> {
  return (await fetchFile(path)).text();
}

export async function fetchBytes(path: string, site?: Site): Promise<Uint8Array<ArrayBuffer>> {
  return new Uint8Array(await (await fetchFile(path, site)).arrayBuffer());
}
