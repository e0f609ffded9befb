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
---
name: a good and a bad value of each format
release: '1.34'
flags: []
steps:
- method: POST
  path: /apis/apiextensions.k8s.io/v1/customresourcedefinitions
  body: {metadata: {name: forms.example.com}, spec: {group: example.com, scope: Cluster, names: {kind: Form, plural: forms}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {bsonobjectid: {type: string, format: bsonobjectid}, cidr: {type: string, format: cidr}, creditcard: {type: string, format: creditcard}, date: {type: string, format: date}, duration: {type: string, format: duration}, email: {type: string, format: email}, hexcolor: {type: string, format: hexcolor}, hostname: {type: string, format: hostname}, ipv4: {type: string, format: ipv4}, ipv6: {type: string, format: ipv6}, isbn: {type: string, format: isbn}, isbn10: {type: string, format: isbn10}, isbn13: {type: string, format: isbn13}, k8s-long-name: {type: string, format: k8s-long-name}, k8s-short-name: {type: string, format: k8s-short-name}, mac: {type: string, format: mac}, rgbcolor: {type: string, format: rgbcolor}, ssn: {type: string, format: ssn}, uri: {type: string, format: uri}, uuid: {type: string, format: uuid}, uuid3: {type: string, format: uuid3}, uuid4: {type: string, format: uuid4}, uuid5: {type: string, format: uuid5}}}}}]}}
  expect: {status: 201, warnings: [unrecognized format "k8s-long-name", unrecognized format "k8s-short-name"]}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, bsonobjectid: 507f1f77bcf86cd799439011, cidr: 10.0.0.0/8, creditcard: 4111 1111 1111 1111, date: '2024-02-29', duration: 3 days, email: Ann <a@example.com>, hexcolor: '#a0f', hostname: shop.example.com, ipv4: 10.0.0.1, ipv6: 'fd00::1', isbn: 0-306-40615-2, isbn10: 080442957X, isbn13: 978-0-306-40615-7, k8s-long-name: a.b, k8s-short-name: a-b, mac: '01:23:45:67:89:ab', rgbcolor: 'rgb(0, 128,255)', ssn: 111-22-3333, uri: 'https://example.com/a?b', uuid: 123e4567-e89b-12d3-a456-426614174000, uuid3: 6fa459ea-ee8a-3ca4-894e-db77e160355e, uuid4: 16fd2706-8baf-433b-82eb-8c7fada847da, uuid5: 886313e1-3b8a-5372-9b90-0c9aee199e5d}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, bsonobjectid: 507f}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: bsonobjectid: Invalid value: "507f": bsonobjectid in body must be of type bsonobjectid: "507f"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, cidr: 10.0.0.0/33}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: cidr: Invalid value: "10.0.0.0/33": cidr in body must be of type cidr: "10.0.0.0/33"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, creditcard: '4111111111111112'}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: creditcard: Invalid value: "4111111111111112": creditcard in body must be of type creditcard: "4111111111111112"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, date: '2023-02-29'}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: date: Invalid value: "2023-02-29": date in body must be of type date: "2023-02-29"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, duration: soon}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: duration: Invalid value: "soon": duration in body must be of type duration: "soon"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, email: a.example.com}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: email: Invalid value: "a.example.com": email in body must be of type email: "a.example.com"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, hexcolor: '#a0'}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: hexcolor: Invalid value: "#a0": hexcolor in body must be of type hexcolor: "#a0"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, hostname: -shop}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: hostname: Invalid value: "-shop": hostname in body must be of type hostname: "-shop"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, ipv4: 10.0.0}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: ipv4: Invalid value: "10.0.0": ipv4 in body must be of type ipv4: "10.0.0"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, ipv6: 'fd00:1'}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: ipv6: Invalid value: "fd00:1": ipv6 in body must be of type ipv6: "fd00:1"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, isbn: '0306406153'}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: isbn: Invalid value: "0306406153": isbn in body must be of type isbn: "0306406153"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, isbn10: '123'}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: isbn10: Invalid value: "123": isbn10 in body must be of type isbn10: "123"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, isbn13: '9780306406158'}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: isbn13: Invalid value: "9780306406158": isbn13 in body must be of type isbn13: "9780306406158"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, k8s-long-name: a..b}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, k8s-short-name: a.b}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, mac: '01:23'}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: mac: Invalid value: "01:23": mac in body must be of type mac: "01:23"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, rgbcolor: 'rgb(0,0,256)'}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: rgbcolor: Invalid value: "rgb(0,0,256)": rgbcolor in body must be of type rgbcolor: "rgb(0,0,256)"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, ssn: 11-22-3333}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: ssn: Invalid value: "11-22-3333": ssn in body must be of type ssn: "11-22-3333"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, uri: example}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: uri: Invalid value: "example": uri in body must be of type uri: "example"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, uuid: 123e4567}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: uuid: Invalid value: "123e4567": uuid in body must be of type uuid: "123e4567"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, uuid3: 123e4567-e89b-12d3-a456-426614174000}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: uuid3: Invalid value: "123e4567-e89b-12d3-a456-426614174000": uuid3 in body must be of type uuid3: "123e4567-e89b-12d3-a456-426614174000"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, uuid4: 16fd2706-8baf-433b-c2eb-8c7fada847da}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: uuid4: Invalid value: "16fd2706-8baf-433b-c2eb-8c7fada847da": uuid4 in body must be of type uuid4: "16fd2706-8baf-433b-c2eb-8c7fada847da"'}}
- method: POST
  path: /apis/example.com/v1/forms?dryRun=All
  body: {apiVersion: example.com/v1, kind: Form, metadata: {name: a}, uuid5: 6fa459ea-ee8a-3ca4-894e-db77e160355e}
  expect: {status: 422, warnings: [], body: {message: 'Form.example.com "a" is invalid: uuid5: Invalid value: "6fa459ea-ee8a-3ca4-894e-db77e160355e": uuid5 in body must be of type uuid5: "6fa459ea-ee8a-3ca4-894e-db77e160355e"'}}
