format: 1
title: Accepted, and no Pod starts
summary: Admission runs between defaulting and storage. It changes objects, refuses them, and has versions of its own.
steps:
- title: The server adds to your Pod
  text: |
    Every real cluster runs admission plugins. The first of them may change an object, and Admitted shows what each
    has done to this Pod. The namespace has a LimitRange.
  server: 1.36 --enable-admission-plugins=NamespaceLifecycle
  manifest: |
    apiVersion: v1
    kind: Pod
    metadata: {name: till}
    spec:
      automountServiceAccountToken: false
      containers:
      - name: till
        image: shop/till
    ---
    apiVersion: v1
    kind: LimitRange
    metadata: {name: modest}
    spec:
      limits:
      - type: Container
        default: {memory: 256Mi}
  look: {object: 1, stage: Admitted}
  claims:
  - {that: "stored.spec.containers[0].resources.limits.memory", is: 256Mi}
  - {that: stored.spec.serviceAccountName, is: default}

- title: A Deployment is not a Pod
  text: |
    This namespace enforces the `baseline` Pod Security Standard, which forbids the node's own network.
  manifest: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: till, namespace: shop}
    spec:
      selector: {matchLabels: {app: till}}
      template:
        metadata: {labels: {app: till}}
        spec:
          hostNetwork: true
          containers:
          - name: till
            image: shop/till
    ---
    apiVersion: v1
    kind: Namespace
    metadata:
      name: shop
      labels:
        pod-security.kubernetes.io/enforce: baseline
  look: {object: 1}
  predict:
    question: What does the server say to the Deployment?
    choices:
    - text: It refuses it
      if: [{that: status, is: 403}]
    - text: It accepts it, with a warning
      if: [{that: status, is: 201}, {that: warnings, has: would violate PodSecurity}]
    explanation: >
      The standard is enforced on Pods alone. The Deployment is stored, its ReplicaSet is refused each Pod, and only
      an event says so.

- title: Latest moves
  text: |
    A namespace that pins no version gets the standard of the running server. Version 1.34 added a control: a probe may
    not name a host. This Pod was fine on 1.33, and Releases shows where that ends.
  manifest: |
    apiVersion: v1
    kind: Pod
    metadata: {name: till, namespace: shop}
    spec:
      containers:
      - name: till
        image: shop/till
        livenessProbe:
          httpGet: {host: localhost, port: 80}
    ---
    apiVersion: v1
    kind: Namespace
    metadata:
      name: shop
      labels:
        pod-security.kubernetes.io/enforce: baseline
  look: {object: 1}
  claims:
  - {that: status, is: 403}
  fix:
    task: Have the Pod accepted with its probe as it is, by a label on the namespace.
    until:
    - {that: status, is: 201}
    - {that: "stored.spec.containers[0].livenessProbe.httpGet.host", is: localhost}
    solution:
      replace: {"enforce: baseline\n": "enforce: baseline\n    pod-security.kubernetes.io/enforce-version: v1.33\n"}
    explanation: >
      A pinned version keeps an upgrade from refusing Pods that ran before. Set `warn-version` to `latest` to hear of
      what the next one will refuse.

- title: A policy about a gated field
  text: |
    This policy forbids `hostnameOverride`, and the Pod sets it. The server emulates 1.34, where the field's gate is
    off. Below the verdict is the value of the policy's expression.
  server: 1.36 --emulated-version=1.34 --enable-admission-plugins=NamespaceLifecycle
  manifest: |
    apiVersion: v1
    kind: Pod
    metadata: {name: till}
    spec:
      hostnameOverride: bank.example.com
      containers:
      - name: till
        image: shop/till
    ---
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: own-names}
    spec:
      matchConstraints:
        resourceRules:
        - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
      validations:
      - expression: "!has(object.spec.hostnameOverride)"
    ---
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata: {name: everywhere}
    spec: {policyName: own-names, validationActions: [Deny]}
  look: {object: 1}
  predict:
    question: Is the Pod refused?
    choices:
    - text: Yes, by the policy
      if: [{that: status, is: 422}]
    - text: No, it is accepted
      if: [{that: status, is: 201}, {that: stored.spec.hostnameOverride, is: null}]
    explanation: >
      The field is dropped before validating admission. On the day that the emulated version rises to 1.35, the same
      manifest is refused.
