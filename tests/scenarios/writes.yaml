name: the life of a Deployment
release: "1.34"
steps:
- method: POST
  path: /apis/apps/v1/namespaces/default/deployments
  body:
    metadata: {name: till}
    spec:
      selector: {matchLabels: {app: till}}
      template: {metadata: {labels: {app: till}}, spec: {containers: [{name: a, image: "till:2"}]}}
    status: {replicas: 9}
  expect: {status: 201, body: {metadata: {generation: 1}, spec: {replicas: 1}, status: {replicas: null}}}
- method: PATCH
  path: &till /apis/apps/v1/namespaces/default/deployments/till
  contentType: application/merge-patch+json
  body: {spec: {replicas: 3}}
  expect: {status: 200, body: {metadata: {generation: 2}, spec: {replicas: 3}}}
- {method: PUT, path: *till, bodyFrom: 0, expect: {status: 409, body: {reason: Conflict}}}
- method: PATCH
  path: /apis/apps/v1/namespaces/default/deployments/till/status
  contentType: application/json-patch+json
  body: [{op: add, path: /status/replicas, value: 2}, {op: replace, path: /spec/replicas, value: 7}]
  expect: {body: {metadata: {generation: 2}, spec: {replicas: 3}, status: {replicas: 2}}}
- method: PATCH
  path: *till
  contentType: application/merge-patch+json
  body: {spec: {selector: {matchLabels: {tier: front}}, template: {metadata: {labels: {tier: front}}}}}
  expect: {status: 422, body: {details: {causes: [{field: spec.selector, reason: FieldValueInvalid}]}}}
- {method: DELETE, path: *till, expect: {status: 200, body: {kind: Status, status: Success}}}
- {method: GET, path: *till, expect: {status: 404, body: {message: deployments.apps "till" not found}}}
---
name: a dry run lets through a node port that a create refuses
release: "1.34"
steps:
- method: POST
  path: /api/v1/namespaces/default/services?dryRun=All
  body: &service {metadata: {name: till}, spec: {type: NodePort, ports: [{port: 80, nodePort: 8080}]}}
  expect: {status: 201}
- method: POST
  path: /api/v1/namespaces/default/services
  body: *service
  expect:
    body:
      message: 'Service "till" is invalid: spec.ports[0].nodePort: Invalid value: 8080: provided port is not in the valid range. The range of valid ports is 30000-32767'
---
name: an empty struct is a change to a pod
release: "1.34"
steps:
- method: POST
  path: /api/v1/namespaces/default/pods
  body: {metadata: {name: till}, spec: {containers: [{name: a, image: "till:2"}]}}
  expect: {status: 201}
- method: PUT
  path: /api/v1/namespaces/default/pods/till
  body: {metadata: {name: till}, spec: {nodeSelector: {}, containers: [{name: a, image: "till:3", args: []}]}}
  expect: {status: 200}
- method: PUT
  path: /api/v1/namespaces/default/pods/till
  body: {metadata: {name: till}, spec: {containers: [{name: a, image: "till:3", securityContext: {}}]}}
  expect: {status: 422, body: {details: {causes: [{field: spec, reason: FieldValueForbidden}]}}}
---
name: a mount of an invalid volume is not found
release: "1.29"
steps:
- method: POST
  path: /api/v1/namespaces/default/pods?dryRun=All
  body:
    metadata: {name: till}
    spec:
      containers: [{name: a, image: till, volumeMounts: [{name: menu, mountPath: /menu}]}]
      volumes: [{name: menu, configMap: {}}]
  expect:
    body:
      message: 'Pod "till" is invalid: [spec.volumes[0].configMap.name: Required value, spec.containers[0].volumeMounts[0].name: Not found: "menu"]'
---
name: only an AppArmor annotation draws the warning, not the field
release: "1.31"
steps:
- method: POST
  path: /api/v1/namespaces/default/pods?dryRun=All
  body:
    metadata: {name: till, annotations: {container.apparmor.security.beta.kubernetes.io/a: unconfined}}
    spec:
      containers:
      - {name: a, image: till}
      - {name: b, image: till, securityContext: {appArmorProfile: {type: RuntimeDefault}}}
  expect:
    warnings: ['metadata.annotations[container.apparmor.security.beta.kubernetes.io/a]: deprecated since v1.30; use the "appArmorProfile" field instead']
    body: {spec: {containers: [{securityContext: {appArmorProfile: {type: Unconfined}}}, {name: b}]}}
---
name: a misspelt time zone, and a variable that builds on its earlier value
release: "1.34"
steps:
- method: POST
  path: /apis/batch/v1/namespaces/default/cronjobs?dryRun=All
  body:
    metadata: {name: report}
    spec:
      schedule: "@daily"
      timeZone: Europe/Lisboa
      jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: till}]}}}}
  expect: {body: {details: {causes: [{message: 'Invalid value: "Europe/Lisboa": unknown time zone Europe/Lisboa'}]}}}
- method: POST
  path: /api/v1/namespaces/default/pods?dryRun=All
  body:
    metadata: {name: till}
    spec: {containers: [{name: a, image: till, env: [{name: P, value: a}, {name: P, value: "$(P):b"}, {name: P, value: c}]}]}
  expect: {warnings: ['spec.containers[0].env[2]: hides previous definition of "P", which may be dropped when using apply']}
---
name: before 1.34 a StatefulSet's pod template is hardly checked
release: "1.33"
steps:
- method: POST
  path: /apis/apps/v1/namespaces/default/statefulsets?dryRun=All
  body: &set
    metadata: {name: ledger}
    spec: {selector: {matchLabels: {app: ledger}}, template: {metadata: {labels: {app: ledger}}, spec: {containers: [{image: ledger}]}}}
  expect: {status: 201}
- {restart: {release: "1.34", flags: []}, expect: {started: true}}
- {method: POST, path: "/apis/apps/v1/namespaces/default/statefulsets?dryRun=All", body: *set, expect: {status: 422}}
---
name: an address and a node port are their Service's until it lets go of them
release: "1.34"
steps:
- method: POST
  path: &services /api/v1/namespaces/default/services
  body: &first {metadata: {name: first}, spec: {type: NodePort, clusterIP: 10.96.7.7, ports: [{port: 80, nodePort: 30080}]}}
  expect: {status: 201}
- {method: PUT, path: &own /api/v1/namespaces/default/services/first, body: *first, expect: {status: 200}}
- method: POST
  path: *services
  body: &address {metadata: {name: second}, spec: {clusterIP: 10.96.7.7, ports: [{port: 80}]}}
  expect: {status: 422, body: {details: {causes: [{field: spec.clusterIPs}]}}}
- method: POST
  path: *services
  body: &port {metadata: {name: third}, spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}}
  expect: {status: 422, body: {details: {causes: [{field: "spec.ports[0].nodePort"}]}}}
- {method: PATCH, path: *own, contentType: application/merge-patch+json, body: {spec: {type: ClusterIP}}, expect: {status: 200}}
- {method: POST, path: *services, body: *port, expect: {status: 201}}
- {method: POST, path: *services, body: *address, expect: {status: 422}}
- {method: DELETE, path: *own, expect: {status: 200}}
- {method: POST, path: *services, body: *address, expect: {status: 201}}
---
name: a trust bundle is named after its signer, and holds certificates
release: '1.34'
flags:
- --feature-gates=ClusterTrustBundle=true
- --runtime-config=certificates.k8s.io/v1beta1=true
steps:
- method: POST
  path: /apis/certificates.k8s.io/v1beta1/clustertrustbundles?dryRun=All
  body: {metadata: {name: a}, spec: {}}
  expect: {status: 422, warnings: [], body: {message: 'ClusterTrustBundle.certificates.k8s.io "a" is invalid: spec.trustBundle: Invalid value: "<value omitted>": at least one trust anchor must be provided'}}
- method: POST
  path: /apis/certificates.k8s.io/v1beta1/clustertrustbundles?dryRun=All
  body: {metadata: {name: 'a:b'}, spec: {trustBundle: '-----BEGIN PUBLIC KEY-----

        YWJj

        -----END PUBLIC KEY-----

        '}}
  expect: {status: 422, warnings: [], body: {message: 'ClusterTrustBundle.certificates.k8s.io "a:b" is invalid: [metadata.name: Invalid value: "a:b": ClusterTrustBundle without signer name must not have ":" in its name, spec.trustBundle: Invalid value: "<value omitted>": entry 0 has bad block type: PUBLIC KEY]'}}
- method: POST
  path: /apis/certificates.k8s.io/v1beta1/clustertrustbundles?dryRun=All
  body: {metadata: {name: a}, spec: {signerName: example.com/own, trustBundle: '-----BEGIN PUBLIC KEY-----

        YWJj

        -----END PUBLIC KEY-----

        '}}
  expect: {status: 422, warnings: [], body: {message: 'ClusterTrustBundle.certificates.k8s.io "a" is invalid: [metadata.name: Invalid value: "a": ClusterTrustBundle for signerName example.com/own must be named with prefix example.com:own:, spec.trustBundle: Invalid value: "<value omitted>": entry 0 has bad block type: PUBLIC KEY]'}}
- method: POST
  path: /apis/certificates.k8s.io/v1beta1/clustertrustbundles?dryRun=All
  body: {metadata: {name: 'example.com:own:A'}, spec: {signerName: example.com/own}}
  expect: {status: 422, warnings: [], body: {message: 'ClusterTrustBundle.certificates.k8s.io "example.com:own:A" is invalid: [metadata.name: Invalid value: "example.com:own:A": a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, ''-'' or ''.'', and must start and end with an alphanumeric character (e.g. ''example.com'', regex used for validation is ''[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*''), spec.trustBundle: Invalid value: "<value omitted>": at least one trust anchor must be provided]'}}
