kind: Lifecycle
format: 1
component: cache-operator
definition: caches.example.com
releases:
  - {version: 1.0, kubernetes: 1.32}
  - {version: 1.1, kubernetes: 1.33}
  - {version: 1.2, kubernetes: 1.34}
  - {version: 1.3, kubernetes: 1.35}
  - {version: 1.4, kubernetes: 1.36}
versions:
  v1alpha1: {introduced: 1.0, deprecated: 1.1, removed: 1.3}
  v1beta1: {introduced: 1.1, deprecated: 1.4, removed: 1.7}
  v1: {introduced: 1.3}
gates:
  CacheEviction:
    history:
      - {since: 1.2, stage: Alpha, default: false}
      - {since: 1.3, stage: Beta, default: true}
    fields: [spec.eviction]
moves:
  - v1alpha1: spec.size
    v1beta1: spec.memory.megabytes
    v1: spec.memory.megabytes
  - v1alpha1: metadata.annotations[example.com/tier]
    v1beta1: spec.tier
    v1: spec.tier
annotations:
  example.com/tier: {field: spec.tier, wins: field}
