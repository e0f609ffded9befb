format: 1
title: Twelve surprises
summary: Each step stands alone, and shows one thing that a real API server does and few expect.
steps:
- title: Strict passes, and a field is dropped
  text: |
    This server knows `hostUsers`, so Strict has nothing to object to. But its feature gate is off,
    and the pod is stored without it. It will run with the host's users, and nobody is told.
  server: 1.32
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
        image: busybox
  claims:
  - {that: status, is: 201}
  - {that: warnings, is: []}
  - {that: stored.spec.hostUsers, is: null}

- title: A typo gets one replica
  text: |
    It says `replica`, and should say `replicas`. By default a server only warns of an unknown field.
    It drops it, and fills in the default of one.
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
            image: nginx:1.27
  claims:
  - {that: warnings, has: spec.replica}
  - {that: stored.spec.replicas, is: 1}

- title: Strict does nothing before 1.25
  text: |
    The same typo, sent with `?fieldValidation=Strict`. This server takes the parameter and ignores it,
    so there is not even a warning.
  server: 1.24
  validation: Strict
  claims:
  - {that: status, is: 201}
  - {that: warnings, is: []}

- title: A repeated key loses a value
  text: |
    `env` stands twice, as it often does after a merge. The last one wins, and the first variable is gone.
  server: 1.36
  validation: Ignore
  manifest: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: worker
    spec:
      containers:
      - name: worker
        env:
        - {name: DATABASE, value: orders}
        image: busybox
        env:
        - {name: DEBUG, value: "1"}
  claims:
  - {that: status, is: 201}
  - {that: "stored.spec.containers[0].env", lacks: DATABASE}

- title: Norway is false
  text: |
    Kubernetes reads YAML 1.1, where a bare `no` is a boolean. A ConfigMap holds only strings, so it is refused.
    Put the value in quotes.
  validation: Strict
  manifest: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: region
    data:
      country: no
  claims:
  - {that: status, is: 400}
  - {that: reply.message, has: cannot unmarshal bool}

- title: Your quantity is rewritten
  text: |
    The server stores each quantity in its canonical form: `0.5` becomes `500m`, and `1024Mi` becomes `1Gi`.
    A tool that compares your file with the cluster as text sees a change for ever.
  manifest: |
    apiVersion: v1
    kind: ResourceQuota
    metadata:
      name: team
    spec:
      hard:
        cpu: "0.5"
        memory: 1024Mi
  look: {stage: Decoded}
  claims:
  - {that: stored.spec.hard, is: {cpu: 500m, memory: 1Gi}}

- title: An API version is gone
  text: |
    This CronJob worked up to 1.24. The table shows it on every release, and can rewrite it for `batch/v1`.
  manifest: |
    apiVersion: batch/v1beta1
    kind: CronJob
    metadata:
      name: report
    spec:
      schedule: "0 3 * * *"
      jobTemplate:
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
              - name: report
                image: busybox
  look: {view: releases}
  claims:
  - {that: problems, has: is not served}

- title: Stored in another version
  text: |
    The CronJob is sent as `batch/v1`, and written to etcd as `batch/v1beta1`. The storage version stays a release
    behind, so that the release before can still read it after a rollback.
  server: 1.21
  replace: {batch/v1beta1: batch/v1}
  look: {stage: Stored}
  claims:
  - {that: stored.apiVersion, is: batch/v1beta1}

- title: kubectl gets another apiVersion
  text: |
    This autoscaler is created as `autoscaling/v2beta2`, and `kubectl get` prints it as `autoscaling/v1`,
    with the memory metric in an annotation. kubectl asks for the version that the server prefers.
  server: 1.22
  manifest: |
    apiVersion: autoscaling/v2beta2
    kind: HorizontalPodAutoscaler
    metadata:
      name: web
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
      maxReplicas: 10
      metrics:
      - type: Resource
        resource:
          name: cpu
          target: {type: Utilization, averageUtilization: 60}
      - type: Resource
        resource:
          name: memory
          target: {type: Utilization, averageUtilization: 80}
  kubectl:
    version: 1.22
    commands: [get hpa web -o yaml]
  look: {view: kubectl}
  claims:
  - {that: output, has: "apiVersion: autoscaling/v1\n"}
  - {that: output, has: autoscaling.alpha.kubernetes.io/metrics}

- title: A second CPU metric vanishes
  text: |
    1.25 stores an autoscaler as `autoscaling/v1`, which has room for one CPU target. The second passes validation,
    and does not come back from storage.
  server: 1.25
  replace: {v2beta2: v2, "name: memory": "name: cpu"}
  kubectl: {}
  look: {stage: Stored}
  claims:
  - {that: status, is: 201}
  - {that: "reply.spec.metrics[1]", is: null}

- title: An annotation stops working
  text: |
    This annotation once gave a pod its seccomp profile. Today it is stored, and nothing acts on it.
    Strict cannot object, since the keys of annotations are free text.
  server: 1.36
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
        image: busybox
  claims:
  - {that: status, is: 201}
  - {that: stored.spec.securityContext.seccompProfile, is: null}

- title: A rollback erases a field
  text: |
    1.34 stores `hostnameOverride`. After a rollback to 1.33, which has never heard of it, somebody adds a label.
    That write stores the whole object again, without the field. Going forward does not bring it back.
  server: 1.34 --feature-gates=HostnameOverride=true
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
            image: nginx:1.27
  timeline:
  - apply
  - restart: 1.33
  - patch: {metadata: {labels: {team: shop}}}
  - restart: 1.34 --feature-gates=HostnameOverride=true
  look: {at: 3, stage: Changed}
  claims:
  - {at: 2, that: stored.spec.template.spec.hostnameOverride, is: shop.example.com}
  - {at: 4, that: stored.spec.template.spec.hostnameOverride, is: null}
