name: an autoscaler read as v1
release: "1.32"
steps:
- method: POST
  path: /apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers
  body:
    metadata: {name: till}
    spec:
      maxReplicas: 4
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: till}
      metrics: [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 200Mi}}}]
  expect: {status: 201}
- method: GET
  path: /apis/autoscaling/v1/namespaces/default/horizontalpodautoscalers/till
  expect:
    body:
      metadata:
        annotations:
          autoscaling.alpha.kubernetes.io/metrics: '[{"type":"Resource","resource":{"name":"memory","targetAverageValue":"200Mi"}}]'
      spec: {minReplicas: 1, targetCPUUtilizationPercentage: null}
---
name: an old Ingress, its warning and its storage version
release: "1.21"
steps:
- method: POST
  path: /apis/extensions/v1beta1/namespaces/default/ingresses
  body: {metadata: {name: front}, spec: {backend: {serviceName: till, servicePort: web}}}
  expect:
    warnings: ["extensions/v1beta1 Ingress is deprecated in v1.14+, unavailable in v1.22+; use networking.k8s.io/v1 Ingress"]
- method: GET
  path: /apis/networking.k8s.io/v1/namespaces/default/ingresses
  expect: {body: {kind: IngressList, items: [{spec: {defaultBackend: {service: {name: till, port: {name: web}}}}}]}}
- stored: /registry/ingress/default/front
  expect: {stored: {apiVersion: networking.k8s.io/v1}}
---
name: defaults are those of the request's version
release: "1.17"
flags: [--runtime-config=extensions/v1beta1/deployments=true]
steps:
- method: POST
  path: /apis/extensions/v1beta1/namespaces/default/deployments
  body: {metadata: {name: till}, spec: {template: {metadata: {labels: {app: till}}, spec: {containers: [{name: a, image: till}]}}}}
  expect: {status: 201}
- method: GET
  path: /apis/apps/v1/namespaces/default/deployments/till
  expect:
    body:
      spec: {selector: {matchLabels: {app: till}}, revisionHistoryLimit: 2147483647, strategy: {rollingUpdate: {maxSurge: 1}}}
---
name: an empty selector means the opposite in v1
release: "1.23"
steps:
- method: POST
  path: /apis/policy/v1beta1/namespaces/default/poddisruptionbudgets
  body: {metadata: {name: none}, spec: {minAvailable: 1, selector: {}}}
  expect: {status: 201}
- method: GET
  path: /apis/policy/v1/namespaces/default/poddisruptionbudgets/none
  expect:
    body: {spec: {selector: {matchExpressions: [{key: pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match, operator: Exists}]}}}
