name: JSON patch as the server applies it
release: "1.34"
steps:
- method: POST
  path: /api/v1/namespaces/default/configmaps
  body: {metadata: {name: till}, data: {a: b}}
  expect: {status: 201}
- method: PATCH
  path: &till /api/v1/namespaces/default/configmaps/till
  contentType: &operations application/json-patch+json
  body: [{op: replace, path: /data/missing, value: c}]
  expect: {status: 200, body: {data: {a: b, missing: c}}}
- {method: PATCH, path: *till, contentType: *operations, body: [{op: remove, path: /data/absent}], expect: {status: 422}}
- {method: PATCH, path: *till, contentType: *operations, body: [{op: test, path: /data/absent, value: null}], expect: {status: 200}}
- method: PATCH
  path: *till
  contentType: *operations
  body:
  - {op: add, path: /grows, value: [aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa]}
  - &double {op: copy, from: /grows, path: /grows/-}
  - *double
  - *double
  - *double
  - *double
  - *double
  - *double
  - *double
  - *double
  - *double
  - *double
  - *double
  - *double
  - *double
  - *double
  - *double
  - *double
  - *double
  - *double
  - *double
  expect: {status: 422}
---
name: CEL in built-in kinds is compiled
release: "1.34"
steps:
- method: POST
  path: /apis/resource.k8s.io/v1/deviceclasses?dryRun=All
  body: {metadata: {name: a}, spec: {selectors: [{cel: {expression: "device.attributes['a'].s.matches('^a+$')"}}]}}
  expect: {status: 201}
- method: POST
  path: /apis/resource.k8s.io/v1/deviceclasses?dryRun=All
  body: {metadata: {name: a}, spec: {selectors: [{cel: {expression: "device.attributes['a'].?b.orValue(false)"}}]}}
  expect: {status: 201}
- method: POST
  path: /apis/resource.k8s.io/v1/deviceclasses?dryRun=All
  body: {metadata: {name: a}, spec: {selectors: [{cel: {expression: "device.nope == 1"}}]}}
  expect: {status: 422}
- method: POST
  path: /apis/resource.k8s.io/v1/deviceclasses?dryRun=All
  body: {metadata: {name: a}, spec: {selectors: [{cel: {expression: "device.driver"}}]}}
  expect: {status: 422}
---
name: YAML as the server reads it
release: "1.34"
steps:
- {method: POST, path: &pods "/api/v1/namespaces/default/pods?dryRun=All", contentType: application/yaml, body: "metadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n    args: [--listen, :8080]\n", expect: {status: 400}}
- {method: POST, path: *pods, contentType: application/yaml, body: "metadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n    args: [--listen, \":8080\"]\n", expect: {status: 201}}
- {method: POST, path: *pods, contentType: application/yaml, body: "metadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n    args: [curl, http://shop/health?full=1]\n", expect: {status: 400}}
- {method: POST, path: *pods, contentType: application/yaml, body: "metadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n    args: [curl, http://shop/health]\n", expect: {status: 201}}
- {method: POST, path: *pods, contentType: application/yaml, body: "metadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n    args: [\"\\/\"]\n", expect: {status: 400}}
- {method: POST, path: *pods, contentType: application/yaml, body: "metadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n\t\n", expect: {status: 400}}
- {method: POST, path: *pods, contentType: application/yaml, body: "metadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n    args:\n    -\ta\n", expect: {status: 400}}
- {method: POST, path: *pods, contentType: application/yaml, body: "metadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n    args: [a,\nb]\n", expect: {status: 201}}
- {method: POST, path: *pods, contentType: application/yaml, body: "metadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n    args: [\"a\nb\"]\n", expect: {status: 201}}
