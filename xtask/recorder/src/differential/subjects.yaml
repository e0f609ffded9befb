# What histories write. An object is its kind's base, or nothing, with a few of its parts.
crd:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: shelves.example.com}
  spec:
    group: example.com
    scope: Namespaced
    names: {kind: Shelf, plural: shelves}
    versions:
    - name: v1
      served: true
      storage: true
      subresources: &subresources
        status: {}
        scale: {specReplicasPath: .spec.boards, statusReplicasPath: .status.boards}
      schema: &schema
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, properties: {boards: {type: integer}, state: {type: string}}}
            spec:
              type: object
              properties:
                boards: {type: integer, default: 2}
                order: {type: array, items: {type: string}}
                colours: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                place: {type: object, x-kubernetes-map-type: atomic, properties: {room: {type: string}, wall: {type: string}}}
                size: {type: object, properties: {width: {type: integer}, depth: {type: integer}}}
                notes: {type: object, additionalProperties: {type: string}}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                books:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name, edition]
                  items:
                    type: object
                    required: [name]
                    properties: {name: {type: string}, edition: {type: integer, default: 1}, pages: {type: integer}}
    - {name: v2, served: true, storage: false, subresources: *subresources, schema: *schema}
kinds:
- kind: Shelf
  plural: shelves
  scales: true
  isCustom: true
  versions:
  - {apiVersion: example.com/v1, prefix: /apis/example.com/v1}
  - {apiVersion: example.com/v2, prefix: /apis/example.com/v2}
  base: {spec: {}}
  statuses: [{status: {boards: 1}}, {status: {state: full}}, {status: {state: bare}}]
  parts:
  - {metadata: {labels: {a: x}}}
  - {spec: {boards: 3}}
  - {spec: {boards: 4}}
  - {spec: {order: [a]}}
  - {spec: {order: [b]}}
  - {spec: {colours: [red]}}
  - {spec: {colours: [blue, red]}}
  - {spec: {colours: []}}
  - {spec: {place: {room: hall}}}
  - {spec: {place: {wall: north}}}
  - {spec: {size: {}}}
  - {spec: {size: {width: 1}}}
  - {spec: {size: {depth: 2}}}
  - {spec: {notes: {a: x}}}
  - {spec: {notes: {a: z, b: z}}}
  - {spec: {extra: {a: {b: 1}}}}
  - {spec: {extra: {a: {c: [1]}}}}
  - {spec: {extra: {a: flat}}}
  - {spec: {books: [{name: a}]}}
  - {spec: {books: [{name: a, pages: 1}]}}
  - {spec: {books: [{name: b, edition: 2, pages: 2}]}}
  - {spec: {books: [{name: c}, {name: a, pages: 3}]}}
- kind: Deployment
  plural: deployments
  scales: true
  versions: [{apiVersion: apps/v1, prefix: /apis/apps/v1}]
  base:
    spec:
      selector: {matchLabels: {app: a}}
      template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: "a:1"}]}}
  statuses:
  - {status: {replicas: 2}}
  - {status: {replicas: 3, readyReplicas: 1}}
  - {status: {readyReplicas: 9}}
  - {status: {conditions: [{type: Available, status: "True"}]}}
  parts:
  - {metadata: {annotations: {a: x}}}
  - {metadata: {annotations: {a: z, b: z}}}
  - {metadata: {finalizers: [example.com/a]}}
  - {metadata: {finalizers: [example.com/b]}}
  - {spec: {replicas: 0}}
  - {spec: {replicas: 3}}
  - {spec: {strategy: {rollingUpdate: {maxSurge: 1}}}}
  - {spec: {strategy: {type: Recreate}}}
  - {spec: {template: {spec: {hostUsers: false}}}}
  - {spec: {template: {spec: {nodeSelector: {a: x}}}}}
  - {spec: {template: {spec: {nodeSelector: {b: x}}}}}
  - {spec: {template: {spec: {tolerations: [{operator: Exists}]}}}}
  - {spec: {template: {spec: {volumes: [{name: a, emptyDir: {}}]}}}}
  - {spec: {template: {spec: {containers: [{name: app, image: "a:2"}]}}}}
  - {spec: {template: {spec: {containers: [{name: side, image: b}]}}}}
  - {spec: {template: {spec: {containers: [{name: app, args: [a]}]}}}}
  - {spec: {template: {spec: {containers: [{name: app, env: [{name: A, value: x}]}]}}}}
  - {spec: {template: {spec: {containers: [{name: app, env: [{name: B, value: x}, {name: A, value: z}]}]}}}}
  - {spec: {template: {spec: {containers: [{name: app, ports: [{containerPort: 80}]}]}}}}
  - {spec: {template: {spec: {containers: [{name: app, ports: [{containerPort: 80, protocol: UDP}]}]}}}}
  - {spec: {template: {spec: {containers: [{name: app, resources: {limits: {cpu: 0.5}}}]}}}}
  - {spec: {template: {spec: {containers: [{name: app, resources: {limits: {memory: 1Gi}}}]}}}}
- kind: Service
  plural: services
  versions: [{apiVersion: v1, prefix: /api/v1}]
  base: {spec: {ports: [{name: web, port: 80}]}}
  statuses: [{status: {loadBalancer: {}}}, {status: {loadBalancer: {ingress: [{ip: nowhere}]}}}]
  parts:
  - {metadata: {labels: {a: x}}}
  - {spec: {selector: {a: x}}}
  - {spec: {selector: {b: x}}}
  - {spec: {sessionAffinity: ClientIP}}
  - {spec: {ports: [{name: web, port: 80, targetPort: 8080}]}}
  - {spec: {ports: [{name: web, port: 81}]}}
  - {spec: {ports: [{name: dns, port: 53, protocol: UDP}]}}
- kind: ConfigMap
  plural: configmaps
  versions: [{apiVersion: v1, prefix: /api/v1}]
  parts:
  - {metadata: {labels: {}}}
  - {metadata: {labels: {a: x}}}
  - {metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: a, uid: a}]}}
  - {data: {}}
  - {data: {a: x}}
  - {data: {a: z, b: z}}
  - {data: {c: ""}}
- kind: HorizontalPodAutoscaler
  plural: horizontalpodautoscalers
  versions:
  - apiVersion: autoscaling/v1
    prefix: /apis/autoscaling/v1
    parts: [{spec: {targetCPUUtilizationPercentage: 60}}, {spec: {targetCPUUtilizationPercentage: 70}}]
  - apiVersion: autoscaling/v2
    prefix: /apis/autoscaling/v2
    parts:
    - {spec: {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]}}
    - {spec: {behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}}
  base: {spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}
  parts: [{spec: {minReplicas: 2}}, {spec: {maxReplicas: 9}}, {metadata: {annotations: {a: x}}}]
