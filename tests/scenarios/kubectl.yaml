name: who validates
release: "1.24"
steps:
- kubectl: [create, --dry-run=server, -f, "-"]
  client: "1.34"
  stdin: &typo "{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"till\"}, \"date\": {}}"
  expect:
    exit: 1
    stderr: &on-the-client >
      error: error validating "STDIN": error validating data: ValidationError(ConfigMap): unknown field "date" in
      io.k8s.api.core.v1.ConfigMap; if you choose to ignore these errors, turn validation off with --validate=false
- kubectl: [create, --dry-run=server, --validate=warn, -f, "-"]
  stdin: *typo
  expect: {exit: 0, stdout: "configmap/till created (server dry run)\n"}
- restart: {release: "1.25"}
  expect: {started: true}
- kubectl: [create, --dry-run=server, -f, "-"]
  stdin: *typo
  expect:
    stderr: >
      Error from server (BadRequest): error when creating "STDIN": ConfigMap in version "v1" cannot be handled as a
      ConfigMap: strict decoding error: unknown field "date"
- {kubectl: [create, --dry-run=client, -f, "-"], stdin: *typo, expect: {exit: 0, stderr: ""}}
- {kubectl: [create, --dry-run=client, -f, "-"], client: "1.23", stdin: *typo, expect: {stderr: *on-the-client}}
- kubectl: [create, --validate=false, -f, "-"]
  client: "1.23"
  stdin: *typo
  expect: {stdout: "configmap/till created\n", stderr: "Warning: unknown field \"date\"\n"}
- kubectl: [replace, --validate=warn, -f, "-"]
  client: "1.23"
  stdin: *typo
  expect:
    stderr: |
      error: invalid argument "warn" for "--validate" flag: strconv.ParseBool: parsing "warn": invalid syntax
      See 'kubectl replace --help' for usage.
---
name: apply keeps what others added, and removes what left the manifest
release: "1.34"
steps:
- kubectl: [apply, -f, "-"]
  stdin: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: till, finalizers: [example.com/a, example.com/b]}
    spec:
      replicas: 2
      selector: {matchLabels: {app: till}}
      template:
        metadata: {labels: {app: till}}
        spec: {containers: [{name: till, image: "till:1", env: [{name: A, value: a}, {name: B, value: b}]}]}
  expect: {stdout: "deployment.apps/till created\n"}
- method: PATCH
  path: &till /apis/apps/v1/namespaces/default/deployments/till
  contentType: &strategic application/strategic-merge-patch+json
  body: {spec: {template: {spec: {containers: [{name: proxy, image: proxy}]}}}}
  expect: {body: {spec: {template: {spec: {containers: [{name: proxy}, {name: till}]}}}}}
- kubectl: [apply, -f, "-"]
  stdin: &second |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: till, finalizers: [example.com/a, example.com/c]}
    spec:
      strategy: {type: Recreate}
      selector: {matchLabels: {app: till}}
      template:
        metadata: {labels: {app: till}}
        spec: {containers: [{name: till, image: "till:2", env: [{name: C, value: c}, {name: A, value: a}]}]}
  expect: {stdout: "deployment.apps/till configured\n"}
- method: GET
  path: *till
  expect:
    body:
      metadata: {finalizers: [example.com/a, example.com/c]}
      spec:
        replicas: 1
        strategy: {type: Recreate, rollingUpdate: null}
        template: {spec: {containers: [{name: proxy}, {image: "till:2", env: [{name: C}, {name: A}]}]}}
- method: PATCH
  path: *till
  contentType: *strategic
  body: {spec: {template: {spec: {containers: [{name: proxy, $patch: delete}]}}}}
  expect: {body: {spec: {template: {spec: {containers: [{name: till}]}}}}}
- {kubectl: [apply, -f, "-"], stdin: *second, expect: {stdout: "deployment.apps/till unchanged\n"}}
- method: PATCH
  path: *till
  contentType: *strategic
  body: {spec: {template: {spec: {containers: [{image: other}]}}}}
  expect: {status: 500, body: {message: "map: map[image:other] does not contain declared merge key: name"}}
- method: PATCH
  path: *till
  contentType: *strategic
  body: {spec: {paused: "yes"}}
  expect: {status: 422, body: {details: {causes: [{message: 'Invalid value: "map[spec:map[paused:yes]]": unrecognized type: bool'}]}}}
- {kubectl: [delete, deploy/till, --wait=false], expect: {stdout: "deployment.apps \"till\" deleted from default namespace\n"}}
- kubectl: [get, cm, till, "-n", absent]
  expect: {exit: 1, stderr: "Error from server (NotFound): namespaces \"absent\" not found\n"}
- kubectl: [delete, cm, till]
  expect: {exit: 1, stderr: "Error from server (NotFound): configmaps \"till\" not found\n"}
---
name: a custom resource
release: "1.29"
steps:
- method: POST
  path: /apis/apiextensions.k8s.io/v1/customresourcedefinitions
  body:
    metadata: {name: tills.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Till, plural: tills, shortNames: [po]}
      versions:
      - name: v1
        served: true
        storage: true
        additionalPrinterColumns: [{name: First drawer, type: string, jsonPath: ".spec.drawers[0]"}]
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec: {type: object, properties: {drawers: {type: array, description: From the top., items: {type: string}}}}
  expect: {status: 201}
- kubectl: [apply, -f, "-"]
  stdin: "apiVersion: example.com/v1\nkind: Till\nmetadata: {name: a}\nspec: {drawers: [coins, notes]}"
  expect: {stdout: "till.example.com/a created\n"}
- kubectl: [apply, -f, "-"]
  stdin: "apiVersion: example.com/v1\nkind: Till\nmetadata: {name: a}\nspec: {drawers: [notes]}"
  expect: {stdout: "till.example.com/a configured\n"}
- {kubectl: [get, tills], expect: {stdout: "NAME   FIRST DRAWER\na      notes\n"}}
- kubectl: [get, po]
  expect:
    stderr: |
      Warning: short name "po" could also match lower priority resource tills.example.com
      No resources found in default namespace.
- kubectl: [explain, tills.spec.drawers]
  client: "1.25"
  expect:
    stdout: "KIND:     Till\nVERSION:  example.com/v1\n\nFIELD:    drawers <[]string>\n\nDESCRIPTION:\n     From the top.\n"
- kubectl: [explain, tills.spec.drawers]
  expect:
    stdout: "GROUP:      example.com\nKIND:       Till\nVERSION:    v1\n\nFIELD: drawers <[]string>\n\nDESCRIPTION:\n    From the top.\n    \n\n"
- kubectl: [api-resources, --api-group=example.com]
  client: "1.18"
  expect:
    stdout: |
      NAME    SHORTNAMES   APIGROUP      NAMESPACED   KIND
      tills   po           example.com   true         Till
- method: PATCH
  path: /apis/example.com/v1/namespaces/default/tills/a
  contentType: application/strategic-merge-patch+json
  body: {}
  expect: {status: 415}
---
name: KYAML quotes every string value, and only the keys that need it
release: "1.35"
steps:
- kubectl: [create, --dry-run=client, -o, kyaml, -f, "-"]
  stdin: |
    {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "finalizers": ["a.io/b"],
     "ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": "a"}, {"apiVersion": "v1", "kind": "Pod", "name": "b", "uid": "b"}]},
     "data": {"no": "no", "1.5": "", "a.b": "é \"q\" \\ \t", "text": "one\n  two\n\nthree", "2020-01-02": "x\n", "-a": "\u0001"}}
  expect:
    stdout: |
      ---
      {
        apiVersion: "v1",
        data: {
          "-a": "\x01",
          "1.5": "",
          "2020-01-02": "\
             x\n\
            ",
          a.b: "é \"q\" \\ 	",
          "no": "no",
          text: "\
             one\n\
            \  two\n\
             \n\
             three\
            ",
        },
        kind: "ConfigMap",
        metadata: {
          finalizers: [
            "a.io/b",
          ],
          name: "a",
          namespace: "default",
          ownerReferences: [{
            apiVersion: "v1",
            kind: "Pod",
            name: "a",
            uid: "a",
          }, {
            apiVersion: "v1",
            kind: "Pod",
            name: "b",
            uid: "b",
          }],
        },
      }
