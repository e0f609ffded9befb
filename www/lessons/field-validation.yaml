format: 1
title: Strict, Warn and Ignore
summary: What a server does with a field that it does not know, and what kubectl does when the server is too old to say.
steps:
- title: Warn is the server's default
  text: |
    This Deployment says `replica` where it should say `replicas`.
    The server drops the unknown field, warns, and creates the object with one replica.
  server: 1.36
  validation: Warn
  manifest: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replica: 3
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          containers:
          - name: web
            image: web:1
  claims:
  - {that: status, is: 201}
  - {that: warnings, is: [unknown field "spec.replica"]}
  - {that: stored.spec.replicas, is: 1}

- title: Ignore stores the same object
  text: |
    With Ignore the warning is gone, and nothing else changes. The mode decides what you are told.
  validation: Ignore
  claims:
  - {that: warnings, is: []}
  - {that: stored.spec.replicas, is: 1}

- title: Strict refuses
  text: |
    With Strict the same finding is an error, and nothing is stored.
  validation: Strict
  claims:
  - {that: status, is: 400}
  - {that: stored, is: null}

- title: Strict, on an old server
  text: |
    The same request, with `?fieldValidation=Strict`, now goes to 1.24 as raw HTTP.
  server: 1.24
  predict:
    question: What does 1.24 answer?
    choices:
    - text: 400, for the unknown field
      if: [{that: status, is: 400}]
    - text: 201, with a warning
      if: [{that: status, is: 201}, {that: warnings, has: replica}]
    - text: 201, with no warning
      if: [{that: status, is: 201}, {that: warnings, is: []}]
    explanation: >
      Field validation is on by default from 1.25. An older server takes the parameter and ignores it,
      so a program that relies on Strict gets no check, and no sign of that.

- title: kubectl fills the gap
  text: |
    kubectl first looks in the server's OpenAPI for the parameter. 1.24 does not offer it, so kubectl checks the
    object itself, and never sends it. It does not say that it fell back; only the wording of the error differs.

    The second command asks for warnings. kubectl has no way to give those itself, so it skips the check.
  kubectl:
    fromEmpty: true
    commands: [create -f -, create -f - --validate=warn]
  look: {view: kubectl}
  claims:
  - {command: 1, that: exit, is: 1}
  - {command: 1, that: output, has: "ValidationError(Deployment.spec): unknown field"}
  - {command: 2, that: output, has: deployment.apps/web created}
  - {command: 2, that: output, lacks: unknown field}

- title: Mend it
  text: |
    Back on 1.36, with Strict.
  server: 1.36
  kubectl: {}
  fix:
    task: Make the server store a Deployment with three replicas.
    until:
    - {that: stored.spec.replicas, is: 3}
    solution:
      replace: {"replica:": "replicas:"}
    explanation: >
      A weaker mode would have got the object in, with one replica. Use Strict wherever a person wrote the file.
