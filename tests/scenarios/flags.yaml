name: a gate that is newer than the emulated version
release: "1.34"
steps:
- restart: {release: "1.34", flags: [--emulated-version=1.33, --feature-gates=HostnameOverride=true]}
  expect: {refused: "cannot set feature gate HostnameOverride to true, feature is PreAlpha at emulated version 1.33"}
---
name: an older binary checks gates as it reads the flag
release: "1.34"
steps:
- restart: {release: "1.30", flags: [--feature-gates=Teleport=true]}
  expect: {refused: 'invalid argument "Teleport=true" for "--feature-gates" flag: unrecognized feature gate: Teleport'}
---
name: a later API needs the forward-compatible flag
release: "1.34"
flags: [--emulated-version=1.33]
steps:
- {method: GET, path: /apis/resource.k8s.io/v1, expect: {status: 404}}
- restart:
    release: "1.34"
    flags: [--emulated-version=1.33, --runtime-config=resource.k8s.io/v1=true, --runtime-config-emulation-forward-compatible]
  expect: {started: true}
- {method: GET, path: /apis/resource.k8s.io/v1, expect: {status: 200, body: {groupVersion: resource.k8s.io/v1}}}
- method: GET
  path: /version
  expect: {body: {minor: "34", emulationMinor: "33", minCompatibilityMinor: "32"}}
---
name: discovery keeps the server's order, which is not that of version priority
release: "1.22"
steps:
- method: GET
  path: /apis/autoscaling
  expect: {body: {versions: [{version: v1}, {version: v2beta1}, {version: v2beta2}]}}
