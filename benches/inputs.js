// What the benchmarks build their input from, and sum their times up with.

import { readFileSync } from "node:fs";

export const deployment = JSON.parse(readFileSync(new URL("deployment.json", import.meta.url), "utf8"));

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** The definition of the kind Loom in example.com/v1, as JSON. */
export function loomDefinition(spec) {
  const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
  return JSON.stringify({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "looms.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { plural: "looms", kind: "Loom" },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  });
}

/** `spec` is JSON, and so is the result. */
export const loom = (spec) =>
  `{"apiVersion":"example.com/v1","kind":"Loom","metadata":{"name":"a"},"spec":${spec}}`;

export function percentile(times, share) {
  return times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1];
}
