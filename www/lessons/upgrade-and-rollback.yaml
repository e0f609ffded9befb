format: 1
title: A skip-level upgrade, and a rollback
summary: Going back to an older emulated version keeps your data. Going back to an older binary may not.
steps:
- title: Three releases, one new binary
  text: |
    To get from 1.33 to 1.36, swap the binary once and have it emulate 1.33. Then raise the emulated version, one
    minor at a time. The plan says what each stage does to the manifest.

    Watch `hostnameOverride`. It is lost up to 1.34, and comes alive at 1.35, though the manifest has not changed.
  server: 1.33
  manifest: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          hostnameOverride: shop.example.com
          containers:
          - name: web
            image: web:1
  timeline:
  - apply
  - restart: 1.36 --emulated-version=1.33
  - restart: 1.36 --emulated-version=1.34
  - apply
  - restart: 1.36 --emulated-version=1.35
  - apply
  look: {view: releases, plan: [1.33, 1.36]}
  claims:
  - {at: 4, that: status, is: 200}
  - {at: 4, that: stored.spec.template.spec.hostnameOverride, is: null}
  - {at: 6, that: stored.spec.template.spec.hostnameOverride, is: shop.example.com}

- title: Lower the emulated version
  text: |
    Something is wrong on 1.35, so we go back to emulating 1.34, where the gate is off. Then somebody adds a label.
  server: 1.36 --emulated-version=1.35
  timeline:
  - apply
  - restart: 1.36 --emulated-version=1.34
  - patch: {metadata: {labels: {team: shop}}}
  predict:
    question: What becomes of the stored `hostnameOverride`?
    choices:
    - text: The patch is refused
      if: [{that: reply.status, is: Failure}]
    - text: It is dropped
      if: [{that: status, is: 200}, {that: stored.spec.template.spec.hostnameOverride, is: null}]
    - text: It stays
      if: [{that: status, is: 200}, {that: stored.spec.template.spec.hostnameOverride, is: shop.example.com}]
    explanation: >
      The binary still knows the field, and it lets an object keep a gated field that it already uses.
      Only objects that did not have it lose it.

- title: An older binary
  text: |
    Before emulation, a rollback meant the old binary. This Deployment has a sidecar: an init container with
    `restartPolicy: Always`, which keeps running beside the others. 1.29 stores it, and 1.25 has never heard of it.

    After the rollback the field is still in etcd, and a read does not show it.
    (The flags turn flow control off, since 1.25 cannot read the objects that 1.29 stored for that either.)
  server: 1.29
  replace:
    "      hostnameOverride: shop.example.com\n": "      initContainers:\n      - name: proxy\n        image: proxy:1\n        restartPolicy: Always\n"
  timeline:
  - apply
  - &rollback
    restart: >
      1.25 --feature-gates=APIPriorityAndFairness=false
      --runtime-config=flowcontrol.apiserver.k8s.io/v1beta1=false,flowcontrol.apiserver.k8s.io/v1beta2=false
  claims:
  - {that: "stored.spec.template.spec.initContainers[0].restartPolicy", is: Always}
  - {that: "reply.spec.template.spec.initContainers[0].name", is: proxy}
  - {that: "reply.spec.template.spec.initContainers[0].restartPolicy", is: null}

- title: One small write
  text: |
    On 1.25 somebody adds a label. Then the cluster goes forward to 1.29 again.
  timeline:
  - apply
  - *rollback
  - patch: {metadata: {labels: {team: shop}}}
  - restart: 1.29
  predict:
    question: Is the proxy a sidecar again?
    choices:
    - text: Yes, the patch touched only the labels
      if: [{that: "reply.spec.template.spec.initContainers[0].restartPolicy", is: Always}]
    - text: No, it is a plain init container
      if: [{that: status, is: 200}, {that: "reply.spec.template.spec.initContainers[0].restartPolicy", is: null}]
    explanation: >
      Every write stores the whole object as the running binary understands it. New pods now wait for the proxy
      to exit, which it never does. A controller's update would have done the same as the label.
  claims:
  - {at: 3, that: "stored.spec.template.spec.initContainers[0].restartPolicy", is: null}

- title: Repair it
  text: |
    etcd no longer has the field, but your manifest does.
  fix:
    task: Add a step at the end that makes the proxy a sidecar again.
    until:
    - {at: 4, that: "stored.spec.template.spec.initContainers[0].restartPolicy", is: null}
    - {that: "stored.spec.template.spec.initContainers[0].restartPolicy", is: Always}
    solution:
      timeline: [apply, *rollback, {patch: {metadata: {labels: {team: shop}}}}, {restart: 1.29}, apply]
    explanation: >
      After a binary has been rolled back, apply your manifests again once you have gone forward.
      Better still, use no new field until you are sure that the old binary is not coming back.
