format: 1
title: The field that vanished
summary: A field can be in the schema, pass the strictest check, and still not be stored.
steps:
- title: A pod in its own user namespace
  text: |
    `hostUsers: false` maps root in the container to an unprivileged user on the node.
    On 1.36 the field is stored as you wrote it.
  server: 1.36
  validation: Strict
  manifest: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: worker
    spec:
      hostUsers: false
      containers:
      - name: worker
        image: worker:1
  look: {stage: Stored}
  claims:
  - {that: stored.spec.hostUsers, is: false}

- title: The same pod on 1.32
  text: |
    In 1.32 the field is behind the feature gate `UserNamespacesSupport`, which is off.
    The request asks for Strict field validation.
  server: 1.32
  look: {stage: Prepared}
  predict:
    question: What does the server do?
    choices:
    - text: It refuses the pod
      if: [{that: reply.status, is: Failure}]
    - text: It creates the pod without the field, and warns
      if: [{that: status, is: 201}, {that: warnings, has: hostUsers}]
    - text: It creates the pod without the field, and says nothing
      if: [{that: status, is: 201}, {that: warnings, is: []}, {that: stored.spec.hostUsers, is: null}]
    explanation: >
      The pod runs with the host's users, and nobody is told. Strict looks for fields that the server does not know.
      This one it knows: it is decoded without complaint, and dropped later, in the stage Prepared.

- title: The schema does not tell you either
  text: |
    The server publishes `hostUsers` in its OpenAPI like any other field, so editors and linters accept it too.
    We call such a field inert. The mark that you see here is kubecompat's, and a real server has none.
  look: {view: openapi, apiVersion: v1, filter: hostUsers}
  claims:
  - {get: /openapi/v3/api/v1, that: "reply.components.schemas[io.k8s.api.core.v1.PodSpec].properties.hostUsers.type", is: boolean}

- title: A typo is safer
  text: |
    Now the name is misspelt. This field is unknown, so Strict refuses the pod.
    The wrong spelling gets an error, and the right one got silence.
  replace: {"hostUsers:": "hostUser:"}
  claims:
  - {that: status, is: 400}
  - {that: reply.message, has: unknown field "spec.hostUser"}

- title: Bring it to life
  text: |
    The spelling is right again, and the field is dropped again.
  replace: {"hostUser:": "hostUsers:"}
  look: {stage: Prepared}
  fix:
    task: Stay on 1.32, and make the server keep the field.
    until:
    - {get: /version, that: reply.minor, is: "32"}
    - {that: stored.spec.hostUsers, is: false}
    solution: {server: 1.32 --feature-gates=UserNamespacesSupport=true}
    explanation: >
      Only the server's flags decide this. On a cluster whose flags you cannot see, send the object with
      `--dry-run=server -o yaml`, and look for your field in the reply.
