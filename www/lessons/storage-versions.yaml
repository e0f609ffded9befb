format: 1
title: Storage versions and migration
summary: etcd holds each object in one version. An upgrade does not change it; a write does.
steps:
- title: The server chooses how to store it
  text: |
    1.21 is the first release that serves CronJob as `batch/v1`, and that is what we send.
  server: 1.21
  manifest: |
    apiVersion: batch/v1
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
                image: report:1
  timeline: [apply]
  look: {stage: Stored}
  predict:
    question: In which version is it written to etcd?
    choices:
    - text: "`batch/v1`"
      if: [{that: stored.apiVersion, is: batch/v1}]
    - text: "`batch/v1beta1`"
      if: [{that: stored.apiVersion, is: batch/v1beta1}]
    explanation: >
      Each resource has one storage version, whatever the request used. It stays a release behind,
      so that 1.20 can still read etcd if you roll back.

- title: An upgrade rewrites nothing
  text: |
    The same etcd, now under 1.25, which no longer serves `batch/v1beta1`. The bytes are still in that version.

    The read works all the same. Not serving a version is one thing, and not being able to decode it is another.
  timeline: [apply, {restart: 1.25}]
  look: {stage: Stored}
  claims:
  - {get: /apis/batch/v1beta1, that: status, is: 404}
  - {that: stored.apiVersion, is: batch/v1beta1}
  - {that: reply.apiVersion, is: batch/v1}

- title: Migrate it
  text: |
    Some day a binary may drop the old version's code, and then those bytes are unreadable.
    Any write stores the object anew, even one that changes nothing. A migration is just that: a get, and a put.
  fix:
    task: Add a step that leaves the CronJob stored as `batch/v1`.
    until:
    - {that: stored.apiVersion, is: batch/v1}
    - {at: 1, that: stored.apiVersion, is: batch/v1beta1}
    solution:
      timeline: [apply, {restart: 1.25}, migrate]
    explanation: >
      On a real cluster, `kubectl get cronjobs -A -o json | kubectl replace -f -` does the same.

- title: It is safe to repeat
  text: |
    The second migration would write the bytes that are already there, so the server writes nothing.
    Compare the `resourceVersion` after steps 3 and 4.
  timeline: [apply, {restart: 1.25}, migrate, migrate]
  look: {stage: Changed}
  claims:
  - {at: 3, that: rewritten, is: true}
  - {at: 4, that: status, is: 200}
  - {at: 4, that: rewritten, is: false}

- title: Two writers at once
  text: |
    Here somebody adds a label between the migrator's get and its put.
  timeline: [apply, {restart: 1.25}, get, {patch: {metadata: {labels: {team: data}}}}, put]
  predict:
    question: What does the put do?
    choices:
    - text: It succeeds, and the label is lost
      if: [{that: status, is: 200}, {that: stored.metadata.labels, is: null}]
    - text: It succeeds, and the label is merged in
      if: [{that: status, is: 200}, {that: stored.metadata.labels.team, is: data}]
    - text: It fails with a conflict
      if: [{that: status, is: 409}, {that: stored.metadata.labels.team, is: data}]
    explanation: >
      The copy carries the `resourceVersion` that it was read at, and that is stale. The migrator need not even
      try again: the other write has already stored the object as `batch/v1`.
  claims:
  - {at: 4, that: stored.apiVersion, is: batch/v1}

- title: A migration closes the way back
  text: |
    1.20 has no CronJob in `batch/v1`. It could read the object before the migration, and cannot after it.
    Migrate once you are sure that you will not go back that far.
  timeline: [apply, {restart: 1.20}, {restart: 1.25}, migrate, {restart: 1.20}]
  claims:
  - {at: 2, that: status, is: 200}
  - {at: 5, that: status, is: 500}
