// Mirrors crates/scenario/src/strip.rs.

export interface Strip {
  subject: string;
  summary: string;
  brief: string;
  is_plain: boolean;
  runs: Run[];
  previews: string[];
  current: string;
  binary: string;
}

export interface Run {
  state: string;
  word: string;
  stage: string;
  parts: Part[];
}

export interface Part {
  releases: string[];
  detail: string;
}

export function releasesOf(run: Run): string[] {
  return run.parts.flatMap((part) => part.releases);
}

/** Such as "1.25–1.29" or "1.37 (preview)". */
export function range(strip: Strip, releases: string[]): string {
  const [first, last = ""] = [releases[0], releases.at(-1)];
  return `${first === last ? "" : `${first}–`}${last}${strip.previews.includes(last) ? " (preview)" : ""}`;
}
