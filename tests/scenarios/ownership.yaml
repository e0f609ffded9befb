name: shared ownership, a conflict, and giving a field up
release: "1.34"
steps:
- method: PATCH
  path: /api/v1/namespaces/default/configmaps/menu?fieldManager=cook
  contentType: &apply application/apply-patch+yaml
  body: {apiVersion: v1, kind: ConfigMap, metadata: {name: menu}, data: {soup: leek, pie: plum}}
  expect:
    status: 201
    body: {metadata: {managedFields: [{manager: cook, operation: Apply, fieldsV1: {"f:data": {"f:pie": {}, "f:soup": {}}}}]}}
- method: PATCH
  path: &waiter /api/v1/namespaces/default/configmaps/menu?fieldManager=waiter
  contentType: *apply
  body: {apiVersion: v1, kind: ConfigMap, metadata: {name: menu}, data: {soup: pea}}
  expect: {status: 409, body: {message: 'Apply failed with 1 conflict: conflict with "cook": .data.soup'}}
- method: PATCH
  path: *waiter
  contentType: *apply
  body: {apiVersion: v1, kind: ConfigMap, metadata: {name: menu}, data: {soup: leek}}
  expect: {status: 200, body: {metadata: {managedFields: [{}, {}]}}}
- method: PATCH
  path: /api/v1/namespaces/default/configmaps/menu?fieldManager=cook
  contentType: *apply
  body: {apiVersion: v1, kind: ConfigMap, metadata: {name: menu}}
  expect: {body: {data: {soup: leek, pie: null}, metadata: {managedFields: [{manager: waiter}]}}}
- method: PATCH
  path: *waiter
  contentType: application/merge-patch+json
  body: {metadata: {managedFields: [{}]}}
  expect: {status: 200, body: {metadata: {managedFields: null}}}
- method: PATCH
  path: *waiter
  contentType: *apply
  body: {apiVersion: v1, kind: ConfigMap, metadata: {name: menu}, data: {soup: pea}}
  expect: {body: {message: 'Apply failed with 1 conflict: conflict with "before-first-apply" using v1: .data.soup'}}
---
name: list items by their keys, the scale, and the status
release: "1.34"
steps:
- method: PATCH
  path: &deployer /apis/apps/v1/namespaces/default/deployments/till?fieldManager=deployer
  contentType: &apply application/apply-patch+yaml
  body: &till
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: till}
    spec:
      replicas: 2
      selector: {matchLabels: {app: till}}
      template: {metadata: {labels: {app: till}}, spec: {containers: [{name: a, image: a, ports: [{containerPort: 80}]}]}}
  expect: {status: 201}
- method: PATCH
  path: /apis/apps/v1/namespaces/default/deployments/till?fieldManager=mesh
  contentType: *apply
  body:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: till}
    spec: {template: {spec: {containers: [{name: proxy, image: p}, {name: a, ports: [{containerPort: 80, protocol: TCP, name: web}]}]}}}
  expect: {body: {spec: {template: {spec: {containers: [{name: proxy}, {name: a, ports: [{name: web}]}]}}}}}
- method: PATCH
  path: /apis/apps/v1/namespaces/default/deployments/till/scale?fieldManager=autoscaler
  contentType: &merge application/merge-patch+json
  body: {spec: {replicas: 5}}
  expect: {body: {kind: Scale, spec: {replicas: 5}, status: {replicas: 0, selector: app=till}}}
- method: PATCH
  path: *deployer
  contentType: *apply
  body: *till
  expect: {body: {details: {causes: [{field: .spec.replicas, message: conflict with "autoscaler" with subresource "scale" using apps/v1}]}}}
- method: PATCH
  path: /apis/apps/v1/namespaces/default/deployments/till/status
  contentType: *merge
  body: {status: {replicas: 1, readyReplicas: 2}}
  expect: {status: 422, body: {details: {causes: [{field: status.readyReplicas}]}}}
- method: PATCH
  path: /apis/apps/v1/namespaces/default/deployments/till/scale
  contentType: *merge
  body: {spec: {replicas: -1}}
  expect: {body: {message: 'Scale.autoscaling "till" is invalid: spec.replicas: Invalid value: -1: must be greater than or equal to 0'}}
- method: GET
  path: /apis/apps/v1/namespaces/default/deployments?labelSelector=app
  expect: {body: {items: []}}
---
name: kubectl's newer commands and formats
release: "1.34"
steps:
- kubectl: [apply, --server-side, -f, "-"]
  client: "1.34"
  stdin: "---\n{apiVersion: v1, kind: ReplicationController, metadata: {name: a}, spec: {template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: 'a:1'}]}}}}"
  expect: {stdout: "replicationcontroller/a serverside-applied\n"}
- {kubectl: [scale, rc, a, --replicas=3], expect: {stdout: "replicationcontroller/a scaled\n"}}
- {kubectl: [patch, rc, a, -p, '{"spec": {"replicas": 3}}'], expect: {stdout: "replicationcontroller/a patched (no change)\n"}}
- kubectl: [get, rc, -l, "app in (a, b)", -o, 'jsonpath={range .items[*]}{.spec.replicas} {.spec.template.spec.containers[?(@.name=="a")].image}{"\n"}{end}']
  expect: {stdout: "3 a:1\n"}
