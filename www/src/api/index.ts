// The JS API. It runs the worker's wasm in the caller's thread.

import { Engine, type Program } from "../engine/engine";
import type { Site } from "../site";
import type * as Api from "./api";
import { siteAt } from "./files";
import { checkLoadOptions, type Releases, scenarioOf, splitRenders, withoutManifest } from "./options";

/** The exports of src/worker/js_api.rs. Each takes a scenario as JSON, and throws a string if it cannot be read. */
interface Exports extends Program {
  run(scenario: string): Omit<Api.Result, "objects"> & { objects: (Api.ObjectResult & { body: string })[] };
  get(scenario: string, path: string): { status: number; body: string };
  diff(scenario: string, old: string, serverSide: boolean): Api.Difference;
  candidates(flags: string): string[];
  starts(release: string, flags: string): boolean;
  nearest(release: string): string;
  name_of_release(file: string): string;
}

export const load: typeof Api.load = async (options = {}) => {
  checkLoadOptions(options);
  const site = siteAt(options.site);
  const text = async (file: string) => new TextDecoder().decode(await site.read(site.locate(file)));
  const [index, first] = await Promise.all([text("releases/index.json"), start(site)]);
  const offered: (Api.Kubecompat["releases"][number] & { preview?: boolean })[] = JSON.parse(index).releases;
  let running: Running | undefined = first;
  let queue: Promise<unknown> = Promise.resolve();

  async function call<T>(
    options: unknown,
    task: (program: Exports, scenario: string) => T,
  ): Promise<[T, string]> {
    running ??= await start(site);
    const { engine } = running;
    const scenario = await scenarioOf(options, releasesIn(running));
    return [await guarded(engine, (program) => task(program, JSON.stringify(scenario))), scenario.release];
  }

  function releasesIn({ engine, loaded }: Running): Releases {
    async function named(version: string): Promise<string> {
      if (offered.every((release) => release.version !== version)) {
        const nearest = await guarded(engine, (program) => program.nearest(version));
        throw new RangeError(`there is no release ${version}; ${nearest}`);
      }
      if (!loaded.has(version)) {
        const release = await text(`releases/${version}.json`);
        await guarded(engine, (program) => program.load_release(release));
        loaded.add(version);
      }
      return version;
    }
    async function startingWith(first: string[], later: string[][]): Promise<string> {
      const candidates = await guarded(engine, (program) => program.candidates(JSON.stringify(first)));
      for (const wanted of [[first, ...later], [first]]) {
        for (const version of candidates) {
          await named(version);
          const starts = (program: Exports) =>
            wanted.every((flags) => program.starts(version, JSON.stringify(flags)));
          if (await guarded(engine, starts)) return version;
        }
      }
      return named(candidates[0] ?? "");
    }
    return {
      named,
      startingWith,
      inFile: (file) => guarded(engine, (program) => program.name_of_release(file)),
    };
  }

  async function guarded<T>(engine: Engine, task: (program: Exports) => T): Promise<T> {
    try {
      return await engine.run((program) => task(program as Exports), Number.POSITIVE_INFINITY);
    } catch (thrown) {
      // Anything but a string is a crash, and the next call gets a new engine.
      if (typeof thrown !== "string") running = undefined;
      throw typeof thrown === "string" ? new Error(thrown) : thrown;
    }
  }

  /** One at a time, so that no call runs while another waits for the CEL library. */
  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = queue.then(work);
    queue = result.catch(() => {});
    return result;
  }

  return {
    releases: offered.filter(({ preview }) => !preview),
    previews: offered
      .filter(({ preview }) => preview)
      .map(({ version, emulates }) => ({ version, emulates })),
    async run(scenario) {
      const [result] = await inTurn(() => call(scenario, (program, json) => program.run(json)));
      const objects = result.objects.map((object) => ({
        ...object,
        body: JSON.parse(object.body || "null"),
      }));
      return { ...result, objects };
    },
    async diff(renders) {
      const [options, old, serverSide] = splitRenders(renders);
      const [result] = await inTurn(() =>
        call(options, (program, json) => program.diff(json, old, serverSide)),
      );
      return result;
    },
    async get(path, server = {}) {
      if (typeof path !== "string" || !path.startsWith("/"))
        throw new TypeError("the path must start with /");
      const options = withoutManifest(server);
      const [{ status, body }, release] = await inTurn(() =>
        call(options, (program, json) => program.get(json, path)),
      );
      return { status, body: JSON.parse(body), release };
    },
  };
};

interface Running {
  engine: Engine;
  loaded: Set<string>;
}

async function start(site: Site): Promise<Running> {
  return { engine: await Engine.start(site), loaded: new Set() };
}
