name: the three modes
release: "1.33"
steps:
- method: POST
  path: /api/v1/namespaces/default/configmaps?dryRun=All&fieldValidation=Strict
  contentType: application/yaml
  body: &text "metadata: {name: menu}\ndata:\n  soup: leek\n  soup: pea\nprice: 4\n"
  expect:
    status: 400
    body:
      message: |-
        ConfigMap in version "v1" cannot be handled as a ConfigMap: strict decoding error: yaml: unmarshal errors:
          line 4: key "soup" already set in map, unknown field "price"
- method: POST
  path: /api/v1/namespaces/default/configmaps?dryRun=All
  contentType: application/yaml
  body: *text
  expect: {status: 201, warnings: ['line 4: key "soup" already set in map', 'unknown field "price"'], body: {data: {soup: pea}, price: null}}
- method: POST
  path: /api/v1/namespaces/default/configmaps?dryRun=All&fieldValidation=Ignore
  contentType: application/yaml
  body: *text
  expect: {status: 201, warnings: []}
---
name: Strict means nothing before the server validates fields
release: "1.24"
steps:
- method: POST
  path: /api/v1/namespaces/default/configmaps?dryRun=All&fieldValidation=Strict
  body: {metadata: {name: menu}, price: 4}
  expect: {status: 201, warnings: []}
---
name: a repeated JSON list is read into the first
release: "1.34"
steps:
- method: POST
  path: /api/v1/namespaces/default/pods?dryRun=All
  body: '{"metadata":{"name":"till"},"spec":{"containers":[{"name":"a","image":"till:2"}],"containers":[{"name":"b"}]}}'
  expect: {warnings: ['duplicate field "spec.containers"'], body: {spec: {containers: [{name: b, image: "till:2"}]}}}
---
name: YAML 1.1 scalars and canonical quantities
release: "1.34"
steps:
- method: POST
  path: /api/v1/namespaces/default/pods?dryRun=All
  contentType: application/yaml
  body: |
    metadata: {name: till}
    spec:
      hostNetwork: off
      automountServiceAccountToken: n
      containers: [{name: a, image: till, resources: {limits: {cpu: 0.25, memory: 2.5Gi}}}]
      volumes: [{name: keys, secret: {secretName: keys, defaultMode: 0400}}]
  expect:
    body:
      spec:
        hostNetwork: null
        automountServiceAccountToken: false
        containers: [{imagePullPolicy: Always, resources: {requests: {cpu: 250m, memory: 2560Mi}}}]
        volumes: [{secret: {defaultMode: 256}}]
      status: {qosClass: Guaranteed}
