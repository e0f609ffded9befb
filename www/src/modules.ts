const imported = new Set<string>();
let repeats = 0;

/** A module's URL is evaluated once, and a failure is remembered too. So each further import takes a new one. */
export function importAfresh<Exports>(script: URL): Promise<Exports> {
  const address = imported.has(script.href) ? `${script.href}?start=${++repeats}` : script.href;
  imported.add(script.href);
  return import(/* webpackIgnore: true */ /* @vite-ignore */ address);
}
