format: 1
title: Binary version and emulated version
summary: One binary can serve the API of an older release. Discovery shows which.
steps:
- title: A server has two versions
  text: |
    This is the 1.34 binary with no flags, so it also behaves as 1.34. Discovery lists what it serves.

    Find `servicecidrs` in `networking.k8s.io/v1`. That resource came in 1.33.
  server: 1.34
  manifest: |
    apiVersion: networking.k8s.io/v1
    kind: ServiceCIDR
    metadata:
      name: extra
    spec:
      cidrs: [10.200.0.0/16]
  look: {view: discovery, filter: networking}
  claims:
  - {get: /version, that: reply.emulationMinor, is: "34"}
  - {get: /apis/networking.k8s.io/v1, that: reply.resources, has: servicecidrs}

- title: The same binary, as 1.32
  text: |
    `--emulated-version=1.32` asks the binary to serve what 1.32 served. The code for ServiceCIDR is still in it.
  server: 1.34 --emulated-version=1.32
  look: {view: discovery, filter: networking}
  predict:
    question: Does `networking.k8s.io/v1` still list `servicecidrs`?
    choices:
    - text: Yes, because the binary has it
      if: [{get: /apis/networking.k8s.io/v1, that: reply.resources, has: servicecidrs}]
    - text: No, but the rest of that version is there
      if:
      - {get: /apis/networking.k8s.io/v1, that: reply.resources, lacks: servicecidrs}
      - {get: /apis/networking.k8s.io/v1, that: reply.resources, has: ingresses}
    - text: No, the whole version is gone
      if: [{get: /apis/networking.k8s.io/v1, that: status, is: 404}]
    explanation: >
      Each resource knows the release that introduced it, and is served only if the emulated version has reached
      that. A new binary can therefore go in without any new API appearing.

- title: The version number does not tell you
  text: |
    Here is all that differs in discovery between the plain server, pinned as A, and the emulating one.

    Both call themselves 1.34 in `/version`, where the emulated version has a field of its own, `emulationMinor`.
    A script that reads `minor` to decide what to apply will guess wrong. Ask discovery instead.
  pinned: 1.34
  look: {view: discovery}
  claims:
  - {get: /version, that: reply.minor, is: "34"}
  - {get: /version, that: reply.emulationMinor, is: "32"}

- title: Emulation is not the old binary
  text: |
    The steps below start three servers in turn. The real 1.31 serves `flowcontrol.apiserver.k8s.io/v1beta3`.
    Go to step 2: as 1.31, the 1.34 binary does not. So test on the server that you will really run.

    Step 3 shows how far back a binary goes. With `--emulated-version=1.30` it refuses to start.
  pinned: null
  timeline:
  - restart: 1.31
  - restart: 1.34 --emulated-version=1.31
  - restart: 1.34 --emulated-version=1.30
  look: {view: discovery, filter: flowcontrol, at: 1}
  claims:
  - {at: 1, get: /apis/flowcontrol.apiserver.k8s.io/v1beta3, that: status, is: 200}
  - {at: 2, get: /apis/flowcontrol.apiserver.k8s.io/v1beta3, that: status, is: 404}
  - {at: 3, that: refusal, has: emulation version 1.30 is not between}

- title: Go just far enough
  text: |
    The ServiceCIDR in the editor has no place on this server.
  timeline: []
  claims:
  - {that: problems, has: is not served}
  fix:
    task: Keep the 1.34 binary, and choose the oldest emulated version that accepts the object.
    until:
    - {that: status, is: 201}
    - {get: /version, that: reply.minor, is: "34"}
    - {get: /version, that: reply.emulationMinor, is: "33"}
    solution: {server: 1.34 --emulated-version=1.33}
    explanation: >
      The binary and the API now move in separate steps. You can replace the binary first, watch it run,
      and raise the emulated version later.
