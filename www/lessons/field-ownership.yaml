format: 1
title: Who owns replicas
summary: With server-side apply the server remembers who set each field, and stops one writer from undoing another.
steps:
- title: The deployer owns what it sends
  text: |
    A deployer, such as Argo CD or Flux, sends this Deployment with server-side apply, under the manager name
    `deployer`. The server notes in `metadata.managedFields` which fields it sent. Owners shows them.

    The defaults, such as `revisionHistoryLimit`, belong to nobody.
  server: 1.36
  manifest: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: shop
    spec:
      replicas: 2
      selector:
        matchLabels: {app: shop}
      template:
        metadata:
          labels: {app: shop}
        spec:
          containers:
          - name: app
            image: shop:1
  timeline:
  - {apply: shop, serverSide: true, manager: deployer}
  look: {stage: Owners}
  claims:
  - {that: "reply.metadata.managedFields[0].manager", is: deployer}
  - {that: reply.metadata.managedFields, lacks: revisionHistoryLimit}

- title: An autoscaler steps in
  text: |
    Under load, an autoscaler sets five replicas through the `scale` subresource. That is an ordinary update, and an
    update never conflicts: it takes the fields that it changes. Then the deployer applies the same manifest again.
  timeline:
  - {apply: shop, serverSide: true, manager: deployer}
  - {patch: {spec: {replicas: 5}}, subresource: scale, manager: autoscaler}
  - {apply: shop, serverSide: true, manager: deployer}
  look: {stage: Owners}
  predict:
    question: The manifest still says 2. What does the second apply do?
    choices:
    - text: It scales the Deployment back to 2
      if: [{that: stored.spec.replicas, is: 2}]
    - text: It succeeds, and leaves 5
      if: [{that: status, is: 200}, {that: stored.spec.replicas, is: 5}]
    - text: It is refused
      if: [{that: status, is: 409}, {that: reply.message, has: autoscaler}]
    explanation: >
      An apply may not change a field that another manager owns. An apply on the client would have scaled the shop
      down under load, without a word.

- title: Three ways out
  text: |
    Force takes the field back, and the autoscaler will take it again. Matching the value shares it, until the
    autoscaler next changes it. Only one way ends the quarrel.
  look: {stage: Owners}
  fix:
    task: Make the apply succeed, and leave `replicas` to the autoscaler alone.
    until:
    - {that: status, is: 200}
    - {that: stored.spec.replicas, is: 5}
    - {that: "reply.metadata.managedFields[0]", lacks: "f:replicas"}
    solution:
      replace: {"  replicas: 2\n": ""}
    explanation: >
      A manifest should hold only the fields that its manager has an opinion on. Owners now shows no manager for
      `replicas`: the first step no longer sends it, and the server records a write to `scale` only if the field has an owner.

- title: Dropping it too early
  text: |
    This time the deployer drops `replicas` before any autoscaler has written it. The manifest holds the Deployment
    twice, with the field and without.
  manifest: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: shop}
    spec:
      replicas: 4
      selector: {matchLabels: {app: shop}}
      template:
        metadata: {labels: {app: shop}}
        spec:
          containers: [{name: app, image: "shop:1"}]
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: shop}
    spec:
      selector: {matchLabels: {app: shop}}
      template:
        metadata: {labels: {app: shop}}
        spec:
          containers: [{name: app, image: "shop:1"}]
  timeline:
  - {apply: "#1", serverSide: true, manager: deployer}
  - {apply: "#2", serverSide: true, manager: deployer}
  look: {object: 2, stage: Changed}
  predict:
    question: How many replicas are left?
    choices:
    - text: Four
      if: [{object: 2, that: stored.spec.replicas, is: 4}]
    - text: One
      if: [{object: 2, that: stored.spec.replicas, is: 1}]
    explanation: >
      A field that its last owner gives up is removed, and then gets its default. Let the autoscaler write it first.

- title: A manager whose version is removed
  text: |
    Each manager's fields are recorded in the API version that it used. On 1.25, an old chart applied this autoscaler as
    `autoscaling/v2beta2`, which 1.26 removed. After the upgrade, a new chart applies it as `autoscaling/v2`, with
    another `maxReplicas` and without `minReplicas`.
  server: 1.25
  manifest: |
    apiVersion: autoscaling/v2beta2
    kind: HorizontalPodAutoscaler
    metadata: {name: shop}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
      minReplicas: 3
      maxReplicas: 10
    ---
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: shop}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
      maxReplicas: 20
  timeline:
  - {apply: "#1", serverSide: true, manager: old-chart}
  - restart: 1.29
  - {apply: "#2", serverSide: true, manager: new-chart}
  look: {object: 2, stage: Owners}
  predict:
    question: "`old-chart` owns `maxReplicas`. What does the new apply do?"
    choices:
    - text: It conflicts with old-chart
      if: [{object: 2, that: status, is: 409}]
    - text: It succeeds, and old-chart is forgotten
      if:
      - {object: 2, that: reply.spec.maxReplicas, is: 20}
      - {object: 2, that: reply.spec.minReplicas, is: 3}
      - {object: 2, that: reply.metadata.managedFields, lacks: old-chart}
    explanation: >
      The server can no longer read that manager's fields, so it drops the entry. `minReplicas` stays at 3 and belongs to
      nobody, and no apply will remove it. Apply in the new version before the old one goes.
