format: 1
title: Binary version and emulated version
summary: One binary can serve the API of an older release. Discovery shows which.
steps:
- title: A server has two versions
  text: |
    This is the 1.36 binary with no flags, so it also behaves as 1.36. Discovery lists what it serves.

    Find `volumeattributesclasses` in `storage.k8s.io/v1`. That resource came in 1.34.
  server: 1.36
  manifest: |
    apiVersion: storage.k8s.io/v1
    kind: VolumeAttributesClass
    metadata:
      name: fast
    driverName: disk.example.com
    parameters:
      iops: "8000"
  look: {view: discovery, filter: storage.k8s.io}
  claims:
  - {get: /version, that: reply.emulationMinor, is: "36"}
  - {get: /apis/storage.k8s.io/v1, that: reply.resources, has: volumeattributesclasses}

- title: The same binary, as 1.33
  text: |
    `--emulated-version=1.33` asks the binary to serve what 1.33 served. The code for VolumeAttributesClass is still in it.
  server: 1.36 --emulated-version=1.33
  look: {view: discovery, filter: storage.k8s.io}
  predict:
    question: Does `storage.k8s.io/v1` still list `volumeattributesclasses`?
    choices:
    - text: Yes, because the binary has it
      if: [{get: /apis/storage.k8s.io/v1, that: reply.resources, has: volumeattributesclasses}]
    - text: No, but the rest of that version is there
      if:
      - {get: /apis/storage.k8s.io/v1, that: reply.resources, lacks: volumeattributesclasses}
      - {get: /apis/storage.k8s.io/v1, that: reply.resources, has: storageclasses}
    - text: No, the whole version is gone
      if: [{get: /apis/storage.k8s.io/v1, that: status, is: 404}]
    explanation: >
      Each resource knows the release that introduced it, and is served only if the emulated version has reached
      that. A new binary can therefore go in without any new API appearing.

- title: The version number does not tell you
  text: |
    Here is all that differs in discovery between the plain server, pinned as A, and the emulating one.

    Both call themselves 1.36 in `/version`, where the emulated version has a field of its own, `emulationMinor`.
    A script that reads `minor` to decide what to apply will guess wrong. Ask discovery instead.
  pinned: 1.36
  look: {view: discovery}
  claims:
  - {get: /version, that: reply.minor, is: "36"}
  - {get: /version, that: reply.emulationMinor, is: "33"}

- title: Emulation is not the old binary
  text: |
    The steps below start three servers in turn. The real 1.33 has never heard of a pod's `hostnameOverride`.
    Go to step 2: as 1.33, the 1.36 binary still has the field in its schema, where it is inert.
    So test on the server that you will really run.

    Step 3 shows how far back a binary goes. With `--emulated-version=1.32` it refuses to start.
  pinned: null
  timeline:
  - restart: 1.33
  - restart: 1.36 --emulated-version=1.33
  - restart: 1.36 --emulated-version=1.32
  look: {view: openapi, apiVersion: v1, filter: hostnameOverride, at: 1}
  claims:
  - {at: 1, get: /openapi/v3/api/v1, that: &override "reply.components.schemas[io.k8s.api.core.v1.PodSpec].properties.hostnameOverride.type", is: null}
  - {at: 2, get: /openapi/v3/api/v1, that: *override, is: string}
  - {at: 3, that: refusal, has: emulation version 1.32 is not between}

- title: Go just far enough
  text: |
    The VolumeAttributesClass in the editor has no place on this server.
  timeline: []
  look: {view: discovery, filter: storage.k8s.io}
  claims:
  - {that: problems, has: is not served}
  fix:
    task: Keep the 1.36 binary, and choose the oldest emulated version that accepts the object.
    until:
    - {that: status, is: 201}
    - {get: /version, that: reply.minor, is: "36"}
    - {get: /version, that: reply.emulationMinor, is: "34"}
    solution: {server: 1.36 --emulated-version=1.34}
    explanation: >
      The binary and the API now move in separate steps. You can replace the binary first, watch it run,
      and raise the emulated version later.
