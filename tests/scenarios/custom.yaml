name: a custom resource is pruned, defaulted and validated, though its kind is called Pod
release: "1.34"
steps:
- method: POST
  path: &definitions /apis/apiextensions.k8s.io/v1/customresourcedefinitions
  body:
    metadata: {name: pods.peas.example.com}
    spec:
      group: peas.example.com
      scope: Namespaced
      names: {plural: pods, kind: Pod}
      versions:
      - name: v1
        served: true
        storage: true
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec:
                type: object
                properties:
                  peas: {type: integer, minimum: 1, default: 6}
                  note: {type: string, nullable: true}
                  picked: {type: string, format: date}
                  shades: {type: array, items: {type: string, maxLength: 5}, x-kubernetes-list-type: set}
                  extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                  inner: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
  expect: {status: 201, body: {status: {storedVersions: [v1]}}}
- method: POST
  path: &pods /apis/peas.example.com/v1/namespaces/default/pods
  body:
    apiVersion: peas.example.com/v1
    kind: Pod
    metadata: {name: first, lables: {}}
    spec: {peas: null, picked: null, weight: 3, extra: {any: [{thing: 1}]}}
  expect:
    status: 201
    warnings: [unknown field "metadata.lables", unknown field "spec.weight"]
    body: {metadata: {generation: 1}, spec: {peas: 6, weight: null, extra: {any: [{thing: 1}]}}, status: null}
- {stored: /registry/peas.example.com/pods/default/first, expect: {stored: {spec: {peas: 6}}}}
- method: POST
  path: *pods
  body: {apiVersion: peas.example.com/v1, kind: Pod, metadata: {name: a}, spec: {shades: [green, green]}}
  expect: {status: 422, body: {details: {causes: [{field: "spec.shades[1]", message: 'Duplicate value: "green"'}]}}}
- method: POST
  path: *pods
  body: {apiVersion: peas.example.com/v1, kind: Pod, metadata: {name: a}, spec: {picked: "2025-02-29"}}
  expect: {status: 422, body: {details: {causes: [{field: spec.picked, reason: FieldValueTypeInvalid}]}}}
- method: POST
  path: *pods
  body: {apiVersion: peas.example.com/v1, kind: Pod, metadata: {name: a}, spec: {inner: {apiVersion: v1}}}
  expect: {status: 422, body: {details: {causes: [{field: spec.inner.kind, message: Required value}]}}}
- method: POST
  path: *pods
  body: {apiVersion: peas.example.com/v1, kind: Pod, metadata: {name: a}, spec: {peas: 0}}
  expect:
    body: {details: {causes: [{message: "Invalid value: 0: spec.peas in body should be greater than or equal to 1"}]}}
- {method: DELETE, path: /apis/apiextensions.k8s.io/v1/customresourcedefinitions/pods.peas.example.com, expect: {status: 200}}
- {stored: /registry/peas.example.com/pods/default/first, expect: {stored: null}}
- {method: GET, path: *pods, expect: {status: 404}}
---
name: a stricter schema forgives what an update leaves unchanged, until the gate is off
release: "1.31"
steps:
- method: POST
  path: /apis/apiextensions.k8s.io/v1/customresourcedefinitions
  body:
    metadata: {name: jars.example.com}
    spec:
      group: example.com
      scope: Cluster
      names: {plural: jars, kind: Jar}
      versions:
      - name: v1
        served: true
        storage: true
        schema: {openAPIV3Schema: {type: object, properties: {label: {type: string}, size: {type: integer}}}}
  expect: {status: 201}
- method: POST
  path: /apis/example.com/v1/jars
  body: {apiVersion: example.com/v1, kind: Jar, metadata: {name: jam}, label: gooseberry}
  expect: {status: 201}
- method: PATCH
  path: /apis/apiextensions.k8s.io/v1/customresourcedefinitions/jars.example.com
  contentType: application/json-patch+json
  body: [{op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/label/maxLength, value: 4}]
  expect: {status: 200, body: {metadata: {generation: 2}}}
- method: PATCH
  path: &jam /apis/example.com/v1/jars/jam
  contentType: &merge application/merge-patch+json
  body: {size: 1}
  expect: {status: 200, body: {metadata: {generation: 2}}}
- {method: PATCH, path: *jam, contentType: *merge, body: {label: blackberry}, expect: {status: 422}}
- {restart: {release: "1.31", flags: [--feature-gates=CRDValidationRatcheting=false]}, expect: {started: true}}
- {method: PATCH, path: *jam, contentType: *merge, body: {size: 2}, expect: {status: 422}}
---
name: versions are listed by priority, and conversion prunes without a word
release: "1.34"
steps:
- method: POST
  path: /apis/apiextensions.k8s.io/v1/customresourcedefinitions
  body:
    metadata: {name: jars.example.com}
    spec:
      group: example.com
      scope: Cluster
      names: {plural: jars, kind: Jar}
      versions:
      - name: v2beta1
        served: true
        storage: false
        deprecated: true
        schema: {openAPIV3Schema: {type: object, properties: {lid: {type: string}}}}
      - {name: old, served: true, storage: false, schema: &bare {openAPIV3Schema: {type: object}}}
      - {name: v1, served: true, storage: true, schema: *bare}
      - {name: v3, served: false, storage: false, schema: *bare}
  expect: {status: 201}
- {method: GET, path: /apis/example.com, expect: {body: {versions: [{version: v1}, {version: v2beta1}, {version: old}]}}}
- method: POST
  path: /apis/example.com/v2beta1/jars?fieldValidation=Strict
  body: {apiVersion: example.com/v2beta1, kind: Jar, metadata: {name: jam}, lid: red}
  expect: {status: 201, warnings: [example.com/v2beta1 Jar is deprecated; use example.com/v1 Jar], body: {lid: null}}
- {method: GET, path: /apis/example.com/v3/jars, expect: {status: 404}}
- method: PATCH
  path: /apis/apiextensions.k8s.io/v1/customresourcedefinitions/jars.example.com
  contentType: application/merge-patch+json
  body: {spec: {versions: [{name: v3, served: true, storage: true, schema: *bare}]}}
  expect: {status: 422, body: {details: {causes: [{field: "status.storedVersions[0]"}]}}}
---
name: a write that changes only who manages a field is no no-op
release: "1.34"
flags: [--emulated-version=1.32]
steps:
- method: POST
  path: /api/v1/namespaces/default/podtemplates
  body: {metadata: {name: a}, template: {spec: {containers: [&container {name: a, image: "a:1"}]}}}
  expect: {status: 201}
- method: PATCH
  path: &template /api/v1/namespaces/default/podtemplates/a
  contentType: application/merge-patch+json
  body: {template: {spec: {hostUsers: false}}}
  expect: {status: 200, body: {metadata: {generation: 1}, template: {spec: {hostUsers: null}}}}
- {method: PUT, path: *template, bodyFrom: 0, expect: {status: 409}}
---
name: each item of a list is judged, whatever came before it
release: "1.34"
steps:
- method: POST
  path: /apis/apiextensions.k8s.io/v1/customresourcedefinitions
  body:
    metadata: {name: rows.example.com}
    spec:
      group: example.com
      scope: Cluster
      names: {plural: rows, kind: Row}
      versions:
      - name: v1
        served: true
        storage: true
        schema:
          openAPIV3Schema:
            type: object
            properties:
              plain: {type: array, items: {type: integer}}
              small: {type: array, items: {type: integer, maximum: 2}}
  expect: {status: 201}
- method: POST
  path: /apis/example.com/v1/rows
  body: {apiVersion: example.com/v1, kind: Row, metadata: {name: a}, plain: [1, 2, 2.5, 3, a, b, 4]}
  expect: {body: {details: {causes: [{field: "plain[2]"}, {field: "plain[4]"}, {field: "plain[5]"}]}}}
- method: POST
  path: /apis/example.com/v1/rows
  body: {apiVersion: example.com/v1, kind: Row, metadata: {name: a}, small: [1, 2, 3]}
  expect: {body: {details: {causes: [{field: "small[2]"}]}}}
