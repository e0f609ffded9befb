format: 1
title: Versioning your own CRD
summary: A second version is easy to add. Keeping data on every way between the two takes care.
steps:
- title: A new field in a new version
  text: |
    The manifest defines Lamp in two versions, and then creates one. `v2` adds `colour`. `v1` is still the storage
    version, and there is no conversion webhook, so converting changes nothing but `apiVersion`.
  server: 1.36
  validation: Strict
  manifest: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: lamps.example.com
    spec:
      group: example.com
      scope: Namespaced
      names: {plural: lamps, kind: Lamp}
      versions:
      - name: v1
        served: true
        storage: true
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec:
                type: object
                properties:
                  watts: {type: integer}
      - name: v2
        served: true
        storage: false
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec:
                type: object
                properties:
                  colour: {type: string}
                  watts: {type: integer}
    ---
    apiVersion: example.com/v2
    kind: Lamp
    metadata:
      name: desk
    spec:
      colour: amber
      watts: 9
  look: {object: 2, stage: Stored}
  predict:
    question: We send the Lamp as `v2`, with Strict. What becomes of `colour`?
    choices:
    - text: It is stored
      if: [{object: 2, that: stored.spec.colour, is: amber}]
    - text: The Lamp is refused
      if: [{object: 2, that: reply.status, is: Failure}]
    - text: It is lost, with no error and no warning
      if:
      - {object: 2, that: stored.spec, is: {watts: 9}}
      - {object: 2, that: warnings, is: []}
    explanation: >
      Validation sees `v2`, where the field is fine. Then the object is converted to `v1` and pruned by that schema.
      The storage version must have room for everything that any version can say.

- title: Store it as v2
  text: |
    With `v2` as the storage version, `colour` reaches etcd. But an old controller still works in `v1`:
    it gets the Lamp, and puts it back.
  replace:
    "v1\n    served: true\n    storage: true": "v1\n    served: true\n    storage: false"
    "v2\n    served: true\n    storage: false": "v2\n    served: true\n    storage: true"
  timeline: [apply, {get: desk, as: example.com/v1}, {put: desk}]
  look: {object: 2, stage: Changed}
  claims:
  - {at: 1, object: 2, that: stored.spec.colour, is: amber}
  predict:
    question: Is `colour` still stored after the put?
    choices:
    - text: Yes, the controller never touched it
      if: [{object: 2, that: stored.spec.colour, is: amber}]
    - text: No, it is erased
      if: [{object: 2, that: status, is: 200}, {object: 2, that: stored.spec, is: {watts: 9}}]
    explanation: >
      A put replaces the whole object, and the controller's copy never had the field.
      So it is not enough that the storage version has room. Every served version needs it.

- title: Make the round trip whole
  text: |
    The rule is the one that Kubernetes keeps for its own APIs: an object must survive the way to any served version
    and back.
  look: {object: 2, stage: Changed}
  fix:
    task: Change the CRD so that `colour` survives the controller's put.
    until:
    - {at: 2, object: 2, that: reply.apiVersion, is: example.com/v1}
    - {at: 3, object: 2, that: status, is: 200}
    - {at: 3, object: 2, that: stored.spec.colour, is: amber}
    solution:
      replace:
        "              watts: {type: integer}\n  - name: v2": "              colour: {type: string}\n              watts: {type: integer}\n  - name: v2"
    explanation: >
      A new optional field needs no new version: add it to all of them. A new version is for changing a shape.

- title: When the old version has no room
  text: |
    If `v1` must stay as it is, a conversion webhook can carry the field in an annotation.
    Here a lifecycle, under Schemas, stands in for that webhook. Compare the two readings.
  timeline: [apply, {get: desk, as: example.com/v1}, {put: desk}, get]
  schemas:
    lamps.yaml: |
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata:
        name: lamps.example.com
      spec:
        group: example.com
        scope: Namespaced
        names: {plural: lamps, kind: Lamp}
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: object
                  properties:
                    watts: {type: integer}
        - name: v2
          served: true
          storage: false
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: object
                  properties:
                    colour: {type: string}
                    watts: {type: integer}
      ---
      kind: Lifecycle
      format: 1
      component: lamp-operator
      definition: lamps.example.com
      releases: [1.0, 1.1, 1.2]
      versions:
        v1: {introduced: 1.0}
        v2: {introduced: 1.1}
      moves:
      - v1: metadata.annotations[example.com/colour]
        v2: spec.colour
  manifest: |
    apiVersion: example.com/v2
    kind: Lamp
    metadata:
      name: desk
    spec:
      colour: amber
      watts: 9
  look: {readAs: [example.com/v2, example.com/v1]}
  claims:
  - {at: 2, that: "reply.metadata.annotations[example.com/colour]", is: amber}
  - {at: 4, that: reply.spec.colour, is: amber}

- title: Change the storage version a release later
  text: |
    The operator's release 1.1 brings `v2` and still stores `v1`, so that 1.0 can read everything after a rollback.
    Only 1.2 stores `v2`. Once it has written the Lamp, 1.0 cannot read it.

    Step through, and watch what is stored. It is the same waiting release that Kubernetes gives its own versions.
  components:
    lamp-operator: {version: 1.1}
  timeline:
  - apply
  - restart: {server: 1.36, components: {lamp-operator: {version: 1.0}}}
  - restart: {server: 1.36, components: {lamp-operator: {version: 1.2}}}
  - migrate
  - restart: {server: 1.36, components: {lamp-operator: {version: 1.0}}}
  look: {at: 2}
  claims:
  - {at: 1, that: stored.apiVersion, is: example.com/v1}
  - {at: 2, that: status, is: 200}
  - {at: 4, that: stored.apiVersion, is: example.com/v2}
  - {at: 5, that: status, is: 500}
