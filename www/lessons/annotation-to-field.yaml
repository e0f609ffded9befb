format: 1
title: From annotation to field
summary: A server stores any annotation, so nothing fails on the day that one stops working.
steps:
- title: A feature that began as an annotation
  text: |
    Before 1.19, a pod asked for a seccomp profile with this annotation. Then a field came.

    For some releases the server bridged the two. Look at what 1.25 stores: it has filled in the field for you.
  server: 1.25
  validation: Strict
  manifest: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: worker
      annotations:
        seccomp.security.alpha.kubernetes.io/pod: runtime/default
    spec:
      containers:
      - name: worker
        image: worker:1
  look: {stage: Prepared}
  claims:
  - {that: stored.spec.securityContext.seccompProfile.type, is: RuntimeDefault}

- title: While both work, they must agree
  text: |
    Here the field says one thing and the annotation another, and the server refuses the pod.
  replace:
    "spec:\n": "spec:\n  securityContext:\n    seccompProfile: {type: Unconfined}\n"
  claims:
  - {that: status, is: 422}
  - {that: reply.message, has: seccomp type in annotation and field must match}

- title: A few releases later
  text: |
    The first manifest again, with the annotation alone. The server is 1.36, and the mode is Strict.
  server: 1.36
  replace:
    "  securityContext:\n    seccompProfile: {type: Unconfined}\n": ""
  predict:
    question: What happens to the pod?
    choices:
    - text: It is refused
      if: [{that: reply.status, is: Failure}]
    - text: It is created with the profile
      if: [{that: stored.spec.securityContext.seccompProfile.type, is: RuntimeDefault}]
    - text: It is created without the profile
      if: [{that: status, is: 201}, {that: stored.spec.securityContext.seccompProfile, is: null}]
    explanation: >
      The annotation is stored, and nothing acts on it. Strict cannot object, since the keys of annotations are free text.
      This one at least gets a warning, which a pipeline that reads only the exit status never sees.
  claims:
  - {that: warnings, has: seccomp.security.alpha.kubernetes.io/pod}
  - {that: stored.metadata.annotations, has: runtime/default}

- title: Move it to the field
  text: |
    The Object view says what has become of the annotation, and offers to rewrite it.
  fix:
    task: Give the pod its profile back, with no warning left.
    until:
    - {that: stored.spec.securityContext.seccompProfile.type, is: RuntimeDefault}
    - {that: warnings, is: []}
    - {get: /version, that: reply.minor, is: "36"}
    solution:
      replace:
        "  annotations:\n    seccomp.security.alpha.kubernetes.io/pod: runtime/default\n": ""
        "spec:\n": "spec:\n  securityContext:\n    seccompProfile: {type: RuntimeDefault}\n"
    explanation: >
      A field has a type, is checked, and is converted between versions. An annotation has none of that,
      so move to the field as soon as your oldest cluster has it.
