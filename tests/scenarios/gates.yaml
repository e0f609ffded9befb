name: a gated field is dropped under Strict, and survives where it is already stored
release: "1.34"
steps:
- method: POST
  path: /api/v1/namespaces/default/podtemplates
  body:
    metadata: {name: early}
    template: &template {spec: {hostUsers: false, containers: [{name: a, image: till}]}}
  expect: {status: 201, body: {template: {spec: {hostUsers: false}}}}
- restart: {release: "1.34", flags: [--emulated-version=1.32]}
  expect: {started: true}
- method: POST
  path: /api/v1/namespaces/default/podtemplates?fieldValidation=Strict
  body: {metadata: {name: late}, template: *template}
  expect: {status: 201, warnings: [], body: {template: {spec: {hostUsers: null}}}}
- method: PUT
  path: /api/v1/namespaces/default/podtemplates/early
  body: {metadata: {name: early, labels: {edited: "yes"}}, template: *template}
  expect: {status: 200, body: {template: {spec: {hostUsers: false}}}}
---
name: each way to be inert
release: "1.34"
flags: [--emulated-version=1.32]
steps:
- method: POST
  path: /api/v1/namespaces/default/pods?dryRun=All
  body:
    metadata: {name: till}
    spec:
      initContainers: [{name: proxy, image: proxy, restartPolicy: Always}, {name: setup, image: setup, restartPolicy: Never}]
      containers: [{name: a, image: till, securityContext: {procMount: Unmasked}}]
      volumes: [{name: model, image: {reference: model}}, {name: scratch}]
  expect:
    body:
      spec:
        initContainers: [{restartPolicy: Always}, {restartPolicy: null}]
        containers: [{securityContext: {procMount: Default}}]
        volumes: [{name: scratch, emptyDir: {}}]
- method: POST
  path: /api/v1/namespaces/default/persistentvolumeclaims?dryRun=All
  body:
    metadata: {name: copy}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Gi}}
      dataSourceRef: {kind: PersistentVolumeClaim, name: original, namespace: elsewhere}
  expect: {status: 201, body: {spec: {dataSourceRef: null, dataSource: null}}}
---
name: a snapshot as a claim's source needs no alpha gate
release: "1.18"
steps:
- method: POST
  path: /api/v1/namespaces/default/persistentvolumeclaims?dryRun=All
  body:
    metadata: {name: restored}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Gi}}
      dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}
  expect: {status: 201, body: {spec: {dataSource: {name: nightly}}}}
---
name: a gate that is off does not always drop its field
release: "1.30"
steps:
- method: POST
  path: /api/v1/persistentvolumes?dryRun=All
  body:
    metadata: {name: disk}
    spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /disk}, volumeAttributesClassName: fast}
  expect: {status: 201, body: {spec: {volumeAttributesClassName: fast}}}
