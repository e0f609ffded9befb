name: namespaces, accounts and nodes
release: "1.34"
flags: [--enable-admission-plugins=NamespaceLifecycle]
steps:
- method: POST
  path: /api/v1/namespaces/shop/configmaps
  body: {metadata: {name: a}}
  expect: {status: 404, warnings: [], body: {message: namespaces "shop" not found, reason: NotFound}}
- method: POST
  path: /api/v1/namespaces
  body: {metadata: {name: shop, labels: {tier: gold}}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}]}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: error looking up service account shop/default: serviceaccount "default" not found', reason: Forbidden}}
- method: POST
  path: /api/v1/namespaces/shop/serviceaccounts
  body: {metadata: {name: default}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/serviceaccounts
  body: {metadata: {name: puller}, imagePullSecrets: [{name: registry}], automountServiceAccountToken: false}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {serviceAccount: puller, containers: [{name: c, image: i}]}}
  expect: {status: 201, warnings: [], body: {spec: {imagePullSecrets: [{name: registry}], volumes: null, serviceAccountName: puller, tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}, {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 300}], priority: 0, preemptionPolicy: PreemptLowerPriority}}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}], tolerations: [{operator: Exists}]}}
  expect: {status: 201, warnings: [], body: {spec: {tolerations: [{operator: Exists}]}}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p, annotations: {kubernetes.io/config.mirror: a}}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}], serviceAccountName: puller}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: a mirror pod may not reference service accounts', reason: Forbidden}}
- method: POST
  path: /api/v1/nodes
  body: {metadata: {name: n1}}
  expect: {status: 201, warnings: [], body: {spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]}}}
- method: DELETE
  path: /api/v1/namespaces/default
  expect: {status: 403, warnings: [], body: {message: 'namespaces "default" is forbidden: this namespace may not be deleted', reason: Forbidden}}
- method: DELETE
  path: /api/v1/namespaces/shop
  expect: {status: 200, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/configmaps
  body: {metadata: {name: a}}
  expect: {status: 403, warnings: [], body: {details: {causes: [{reason: NamespaceTerminating, message: namespace shop is being terminated, field: metadata.namespace}]}, message: 'configmaps "a" is forbidden: unable to create new content in namespace shop because it is being terminated', reason: Forbidden}}
---
name: the token of a service account
release: "1.34"
flags: [--enable-admission-plugins=NamespaceLifecycle]
steps:
- method: POST
  path: /api/v1/namespaces
  body: {metadata: {name: shop, labels: {tier: gold}}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/serviceaccounts
  body: {metadata: {name: default}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {containers: [{name: c, image: i}]}}
  expect: {status: 201, warnings: [], body: {spec: {volumes: [{projected: {sources: [{serviceAccountToken: {expirationSeconds: 3607, path: token}}, {configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}}, {downwardAPI: {items: [{path: namespace, fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}]}}], defaultMode: 420}}], containers: [{volumeMounts: [{mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]}]}}}
---
name: priority and runtime classes
release: "1.34"
flags: [--enable-admission-plugins=NamespaceLifecycle]
steps:
- method: POST
  path: /api/v1/namespaces
  body: {metadata: {name: shop, labels: {tier: gold}}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/serviceaccounts
  body: {metadata: {name: default}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/scheduling.k8s.io/v1/priorityclasses
  body: {metadata: {name: usual}, value: 5, globalDefault: true, preemptionPolicy: Never}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/node.k8s.io/v1/runtimeclasses
  body: {metadata: {name: vm}, handler: vm, overhead: {podFixed: {cpu: 100m}}, scheduling: {nodeSelector: {vm: 'yes'}, tolerations: [{key: vm, operator: Exists}]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/scheduling.k8s.io/v1/priorityclasses?dryRun=All
  body: {metadata: {name: other}, value: 6, globalDefault: true}
  expect: {status: 403, warnings: [], body: {message: 'priorityclasses.scheduling.k8s.io "other" is forbidden: PriorityClass usual is already marked as default. Only one default can exist', reason: Forbidden}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}]}}
  expect: {status: 201, warnings: [], body: {spec: {priority: 5, priorityClassName: usual, preemptionPolicy: Never}}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}], priority: 1}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: the integer value of priority (1) must not be provided in pod spec; priority admission controller computed 5 from the given PriorityClass name', reason: Forbidden}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}], preemptionPolicy: PreemptLowerPriority}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: the string value of PreemptionPolicy (PreemptLowerPriority) must not be provided in pod spec; priority admission controller computed Never from the given PriorityClass name', reason: Forbidden}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}], priorityClassName: none}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: no PriorityClass with name none was found', reason: Forbidden}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}], priorityClassName: system-node-critical}}
  expect: {status: 201, warnings: [], body: {spec: {priority: 2000001000}}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}], runtimeClassName: vm, tolerations: [{key: vm, value: a}]}}
  expect: {status: 201, warnings: [], body: {spec: {overhead: {cpu: 100m}, nodeSelector: {vm: 'yes'}, tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}, {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 300}, {key: vm, operator: Exists}]}}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}], runtimeClassName: vm, nodeSelector: {vm: 'no'}}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: conflict: runtimeClass.scheduling.nodeSelector[vm] = yes; pod.spec.nodeSelector[vm] = no', reason: Forbidden}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}], runtimeClassName: vm, overhead: {cpu: 1}}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: pod rejected: Pod''s Overhead doesn''t match RuntimeClass''s defined Overhead', reason: Forbidden}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}], overhead: {cpu: 1}}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead', reason: Forbidden}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}], runtimeClassName: none}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: pod rejected: RuntimeClass "none" not found', reason: Forbidden}}
---
name: storage and ingress classes
release: "1.34"
flags: [--enable-admission-plugins=NamespaceLifecycle]
steps:
- method: POST
  path: /api/v1/namespaces
  body: {metadata: {name: shop, labels: {tier: gold}}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/storage.k8s.io/v1/storageclasses
  body: {metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}, provisioner: a.io/b, allowVolumeExpansion: true}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/storage.k8s.io/v1/storageclasses
  body: {metadata: {name: fixed}, provisioner: a.io/b}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/networking.k8s.io/v1/ingressclasses
  body: {metadata: {name: edge, annotations: {ingressclass.kubernetes.io/is-default-class: 'true'}}, spec: {controller: a.io/b}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/persistentvolumeclaims
  body: {metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  expect: {status: 201, warnings: [], body: {spec: {storageClassName: fast}, metadata: {finalizers: [kubernetes.io/pvc-protection]}}}
- method: POST
  path: /api/v1/namespaces/shop/persistentvolumeclaims
  body: {metadata: {name: b}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: fixed}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/persistentvolumeclaims
  body: {metadata: {name: c}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: ''}}
  expect: {status: 201, warnings: [], body: {spec: {storageClassName: ''}}}
- method: PATCH
  path: /api/v1/namespaces/shop/persistentvolumeclaims/a/status
  body: {status: {phase: Bound}}
  contentType: application/merge-patch+json
  expect: {status: 200, warnings: []}
- method: PATCH
  path: /api/v1/namespaces/shop/persistentvolumeclaims/a
  body: {spec: {resources: {requests: {storage: 2Gi}}}}
  contentType: application/merge-patch+json
  expect: {status: 200, warnings: []}
- method: PATCH
  path: /api/v1/namespaces/shop/persistentvolumeclaims/b/status
  body: {status: {phase: Bound}}
  contentType: application/merge-patch+json
  expect: {status: 200, warnings: []}
- method: PATCH
  path: /api/v1/namespaces/shop/persistentvolumeclaims/b
  body: {spec: {resources: {requests: {storage: 2Gi}}}}
  contentType: application/merge-patch+json
  expect: {status: 403, warnings: [], body: {message: 'persistentvolumeclaims "b" is forbidden: only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize', reason: Forbidden}}
- method: POST
  path: /apis/networking.k8s.io/v1/namespaces/shop/ingresses?dryRun=All
  body: {metadata: {name: a}, spec: {rules: [{host: a.example}]}}
  expect: {status: 201, warnings: [], body: {spec: {ingressClassName: edge}}}
- method: POST
  path: /api/v1/persistentvolumes?dryRun=All
  body: {metadata: {name: a}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a}}}
  expect: {status: 201, warnings: [], body: {metadata: {finalizers: [kubernetes.io/pv-protection]}}}
---
name: limit ranges
release: "1.34"
flags: [--enable-admission-plugins=NamespaceLifecycle]
steps:
- method: POST
  path: /api/v1/namespaces
  body: {metadata: {name: shop, labels: {tier: gold}}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/serviceaccounts
  body: {metadata: {name: default}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/limitranges
  body: {metadata: {name: l}, spec: {limits: [{type: Container, default: {cpu: 500m}, min: {cpu: 10m}, max: {cpu: 2}, maxLimitRequestRatio: {cpu: 4}}, {type: Pod, max: {cpu: 2}}, {type: PersistentVolumeClaim, min: {storage: 1Gi}, max: {storage: 5Gi}}]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}], initContainers: [{name: s, image: i}]}}
  expect: {status: 201, warnings: [], body: {metadata: {annotations: {kubernetes.io/limit-ranger: 'LimitRanger plugin set: cpu request for container c; cpu limit for container c; cpu request for init container s; cpu limit for init container s'}}, spec: {containers: [{resources: {limits: {cpu: 500m}, requests: {cpu: 500m}}}]}, status: {qosClass: Burstable}}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]}}
  expect: {status: 422, warnings: [], body: {message: 'Pod "p" is invalid: spec.containers[0].resources.requests: Invalid value: "1": must be less than or equal to cpu limit of 500m', reason: Invalid}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i, resources: {requests: {cpu: 5m}}}]}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: [minimum cpu usage per Container is 10m, but request is 5m, cpu max limit to request ratio per Container is 4, but provided ratio is 100.000000]', reason: Forbidden}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i, resources: {limits: {cpu: 3}}}]}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: [maximum cpu usage per Container is 2, but limit is 3, maximum cpu usage per Pod is 2, but limit is 3]', reason: Forbidden}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i, resources: {limits: {cpu: 1800m}}}], initContainers: [{name: s, image: i, restartPolicy: Always}]}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: maximum cpu usage per Pod is 2, but limit is 2300m', reason: Forbidden}}
- method: POST
  path: /api/v1/namespaces/shop/persistentvolumeclaims?dryRun=All
  body: {metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 9Gi}}}}
  expect: {status: 403, warnings: [], body: {message: 'persistentvolumeclaims "a" is forbidden: maximum storage usage per PersistentVolumeClaim is 5Gi, but request is 9Gi', reason: Forbidden}}
- method: POST
  path: /api/v1/namespaces/shop/persistentvolumeclaims?dryRun=All
  body: {metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}
  expect: {status: 403, warnings: [], body: {message: 'persistentvolumeclaims "a" is forbidden: minimum storage usage per PersistentVolumeClaim is 1Gi, but request is 1Mi', reason: Forbidden}}
---
name: Pod Security labels
release: "1.34"
flags: [--enable-admission-plugins=NamespaceLifecycle]
steps:
- method: POST
  path: /api/v1/namespaces
  body: {metadata: {name: shop, labels: {tier: gold}}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/serviceaccounts
  body: {metadata: {name: default}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/pods
  body: {metadata: {name: a}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}], hostPID: true}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/pods
  body: {metadata: {name: b}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}], hostPID: true}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/pods
  body: {metadata: {name: c}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i, securityContext: {privileged: true}}], hostIPC: true}}
  expect: {status: 201, warnings: []}
- method: PATCH
  path: /api/v1/namespaces/shop
  body: {metadata: {labels: {pod-security.kubernetes.io/enforce: strict, pod-security.kubernetes.io/warn-version: '1.30'}}}
  contentType: application/merge-patch+json
  expect: {status: 422, warnings: [], body: {message: 'Namespace "shop" is invalid: [metadata.labels[pod-security.kubernetes.io/enforce]: Invalid value: "strict": must be one of privileged, baseline, restricted, metadata.labels[pod-security.kubernetes.io/warn-version]: Invalid value: "1.30": must be "latest" or "v1.x"]', reason: Invalid}}
- method: PATCH
  path: /api/v1/namespaces/shop
  body: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}}
  contentType: application/merge-patch+json
  expect: {status: 200, warnings: ['existing pods in namespace "shop" violate the new PodSecurity enforce level "baseline:latest"', 'a (and 1 other pod): host namespaces', 'c: host namespaces, privileged']}
- method: PATCH
  path: /api/v1/namespaces/shop/pods/a
  body: {metadata: {labels: {a: b}}}
  contentType: application/merge-patch+json
  expect: {status: 200, warnings: []}
- method: PATCH
  path: /api/v1/namespaces/shop/pods/a
  body: {spec: {containers: [{name: c, image: j}]}}
  contentType: application/merge-patch+json
  expect: {status: 403, warnings: [], body: {message: 'pods "a" is forbidden: violates PodSecurity "baseline:latest": host namespaces (hostPID=true)', reason: Forbidden}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i, livenessProbe: {tcpSocket: {host: a, port: 1}}}]}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: violates PodSecurity "baseline:latest": probe or lifecycle host (container "c" uses probe or lifecycle host "a")', reason: Forbidden}}
- method: POST
  path: /apis/batch/v1/namespaces/shop/cronjobs?dryRun=All
  body: {metadata: {name: a}, spec: {schedule: '@daily', jobTemplate: {spec: {template: {spec: {hostPID: true, restartPolicy: Never, containers: [{name: c, image: i}]}}}}}}
  expect: {status: 201, warnings: ['would violate PodSecurity "baseline:latest": host namespaces (hostPID=true)']}
---
name: validating policies
release: "1.34"
flags: [--enable-admission-plugins=NamespaceLifecycle]
steps:
- method: POST
  path: /api/v1/namespaces
  body: {metadata: {name: shop, labels: {tier: gold}}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/configmaps
  body: {metadata: {name: limits, labels: {role: limit}}, data: {most: '3'}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
  body: {metadata: {name: variables}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: variables}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, variables: [{name: bad, expression: object.nope}, {name: count, expression: size(object.data)}], validations: [{expression: variables.count > 1 || variables.bad == 1}]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings
  body: {metadata: {name: variables}, spec: {policyName: variables, validationActions: [Deny]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
  body: {metadata: {name: message}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: message}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, validations: [{expression: 'false', messageExpression: namespaceObject.metadata.labels.tier + ' ' + request.operation + ' ' + request.name + ' ' + request.kind.kind + ' ' + request.options.kind, reason: Forbidden}]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings
  body: {metadata: {name: message}, spec: {policyName: message, validationActions: [Deny]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
  body: {metadata: {name: warns}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: warns}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, validations: [{expression: ' object.data.a == ''2'' '}, {expression: object.nope == 1, message: m}, {expression: 'false', messageExpression: string(object.nope), message: plain}]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings
  body: {metadata: {name: warns}, spec: {policyName: warns, validationActions: [Warn]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
  body: {metadata: {name: ignores}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: ignores}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, failurePolicy: Ignore, validations: [{expression: object.nope == 1}]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings
  body: {metadata: {name: ignores}, spec: {policyName: ignores, validationActions: [Deny]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
  body: {metadata: {name: conditions}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: conditions}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, matchConditions: [{name: a, expression: object.nope == 1}, {name: b, expression: has(object.data.b)}], validations: [{expression: 'false'}]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings
  body: {metadata: {name: conditions}, spec: {policyName: conditions, validationActions: [Deny]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
  body: {metadata: {name: selected}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: selected}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: int(object.data.a) <= int(params.data.most), messageExpression: params.kind + ' says ' + params.data.most}]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings
  body: {metadata: {name: selected}, spec: {policyName: selected, paramRef: {selector: {matchLabels: {role: limit}}, parameterNotFoundAction: Deny}, validationActions: [Deny]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
  body: {metadata: {name: missing}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: missing}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: 'true'}]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings
  body: {metadata: {name: missing}, spec: {policyName: missing, paramRef: {name: none, parameterNotFoundAction: Deny}, validationActions: [Deny]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
  body: {metadata: {name: unknown}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: unknown}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, paramKind: {apiVersion: example.com/v1, kind: Limit}, validations: [{expression: 'true'}]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings
  body: {metadata: {name: unknown}, spec: {policyName: unknown, validationActions: [Deny]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
  body: {metadata: {name: audits}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: audits}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, auditAnnotations: [{key: a, valueExpression: string(object.nope)}]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings
  body: {metadata: {name: audits}, spec: {policyName: audits, validationActions: [Audit]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
  body: {metadata: {name: kept}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: kept}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [UPDATE, DELETE], resources: [configmaps]}]}, validations: [{expression: object != null && object.data == oldObject.data}]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings
  body: {metadata: {name: kept}, spec: {policyName: kept, validationActions: [Deny]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
  body: {metadata: {name: older}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: older}}, resourceRules: [{apiGroups: [autoscaling], apiVersions: [v1], operations: [CREATE], resources: [horizontalpodautoscalers]}]}, validations: [{expression: object.spec.targetCPUUtilizationPercentage < 50, messageExpression: object.apiVersion + ' for ' + request.requestKind.version}]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings
  body: {metadata: {name: older}, spec: {policyName: older, validationActions: [Deny]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: variables, labels: {case: variables}}, data: {a: '1'}}
  expect: {status: 422, warnings: [], body: {message: 'configmaps "variables" is forbidden: ValidatingAdmissionPolicy ''variables'' with binding ''variables'' denied request: expression ''variables.count > 1 || variables.bad == 1'' resulted in error: composited variable "bad" fails to evaluate: no such key: nope', reason: Invalid}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: variables, labels: {case: variables}}, data: {a: '1', b: '2'}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: message, labels: {case: message}}, data: {a: '1'}}
  expect: {status: 403, warnings: [], body: {details: {causes: [{message: 'ValidatingAdmissionPolicy ''message'' with binding ''message'' denied request: gold CREATE message ConfigMap CreateOptions'}]}, message: 'configmaps "message" is forbidden: ValidatingAdmissionPolicy ''message'' with binding ''message'' denied request: gold CREATE message ConfigMap CreateOptions', reason: Forbidden}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: warns, labels: {case: warns}}, data: {a: '1'}}
  expect: {status: 201, warnings: ['Validation failed for ValidatingAdmissionPolicy ''warns'' with binding ''warns'': failed expression: object.data.a == ''2''', 'Validation failed for ValidatingAdmissionPolicy ''warns'' with binding ''warns'': expression ''object.nope == 1'' resulted in error: no such key: nope', 'Validation failed for ValidatingAdmissionPolicy ''warns'' with binding ''warns'': plain']}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: ignores, labels: {case: ignores}}, data: {a: '1'}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: conditions, labels: {case: conditions}}, data: {a: '1'}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: conditions, labels: {case: conditions}}, data: {b: ''}}
  expect: {status: 422, warnings: [], body: {message: 'configmaps "conditions" is forbidden: ValidatingAdmissionPolicy ''conditions'' with binding ''conditions'' denied request: expression ''object.nope == 1'' resulted in error: no such key: nope', reason: Invalid}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: selected, labels: {case: selected}}, data: {a: '1'}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: selected, labels: {case: selected}}, data: {a: '4'}}
  expect: {status: 422, warnings: [], body: {message: 'configmaps "selected" is forbidden: ValidatingAdmissionPolicy ''selected'' with binding ''selected'' denied request: ConfigMap says 3', reason: Invalid}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: missing, labels: {case: missing}}, data: {a: '1'}}
  expect: {status: 422, warnings: [], body: {message: 'configmaps "missing" is forbidden: ValidatingAdmissionPolicy ''missing'' with binding ''missing'' denied request: failed to configure binding: no params found for policy binding with `Deny` parameterNotFoundAction', reason: Invalid}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: unknown, labels: {case: unknown}}, data: {a: '1'}}
  expect: {status: 422, warnings: [], body: {message: 'configmaps "unknown" is forbidden: ValidatingAdmissionPolicy ''unknown'' denied request: failed to configure policy: failed to find resource referenced by paramKind: ''example.com/v1, Kind=Limit''', reason: Invalid}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: audits, labels: {case: audits}}, data: {a: '1'}}
  expect: {status: 422, warnings: [], body: {message: 'configmaps "audits" is forbidden: ValidatingAdmissionPolicy ''audits'' with binding ''audits'' denied request: expression ''string(object.nope)'' resulted in error: no such key: nope', reason: Invalid}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps
  body: {metadata: {name: kept, labels: {case: kept}}, data: {a: '1'}}
  expect: {status: 201, warnings: []}
- method: PATCH
  path: /api/v1/namespaces/shop/configmaps/kept
  body: {data: {a: '2'}}
  contentType: application/merge-patch+json
  expect: {status: 422, warnings: [], body: {message: 'configmaps "kept" is forbidden: ValidatingAdmissionPolicy ''kept'' with binding ''kept'' denied request: failed expression: object != null && object.data == oldObject.data', reason: Invalid}}
- method: DELETE
  path: /api/v1/namespaces/shop/configmaps/kept
  expect: {status: 422, warnings: [], body: {message: 'configmaps "kept" is forbidden: ValidatingAdmissionPolicy ''kept'' with binding ''kept'' denied request: failed expression: object != null && object.data == oldObject.data', reason: Invalid}}
- method: POST
  path: /apis/autoscaling/v2/namespaces/shop/horizontalpodautoscalers?dryRun=All
  body: {metadata: {name: a, labels: {case: older}}, spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}
  expect: {status: 422, warnings: [], body: {message: 'horizontalpodautoscalers.autoscaling "a" is forbidden: ValidatingAdmissionPolicy ''older'' with binding ''older'' denied request: autoscaling/v1 for v2', reason: Invalid}}
---
name: mutating policies
release: "1.36"
flags: [--enable-admission-plugins=NamespaceLifecycle]
steps:
- method: POST
  path: /api/v1/namespaces
  body: {metadata: {name: shop, labels: {tier: gold}}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/serviceaccounts
  body: {metadata: {name: default}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/limitranges
  body: {metadata: {name: l}, spec: {limits: [{type: Container, default: {cpu: 500m}}]}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: sidecar}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: sidecar}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}, mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: 'Object{spec: Object.spec{initContainers: [Object.spec.initContainers{name: "proxy", image: "proxy:" + variables.tag, restartPolicy: "Always"}]}}'}}], variables: [{name: tag, expression: namespaceObject.metadata.labels.tier}], reinvocationPolicy: Never}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: sidecar}, spec: {policyName: sidecar}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: each}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: each}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}, mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: 'Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, imagePullPolicy: "Never"})}}'}}], reinvocationPolicy: Never}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: each}, spec: {policyName: each}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: atomic}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: atomic}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}, mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: 'Object{spec: Object.spec{containers: [Object.spec.containers{name: "c", args: ["a"]}]}}'}}], reinvocationPolicy: Never}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: atomic}, spec: {policyName: atomic}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: misnamed}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: misnamed}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: 'Object{metadata: Object.spec{name: "a"}}'}}], reinvocationPolicy: Never}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: misnamed}, spec: {policyName: misnamed}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: undeclared}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: undeclared}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: 'Object{dta: {"a": "b"}}'}}], reinvocationPolicy: Never}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: undeclared}, spec: {policyName: undeclared}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: escaped}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: escaped}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "add", path: "/metadata/labels/" + jsonpatch.escapeKey("example.com/team"), value: "shop"}]'}}, {patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "copy", from: "/metadata/labels/example.com~1team", path: "/data/team"}]'}}], reinvocationPolicy: Never}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: escaped}, spec: {policyName: escaped}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: tested}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: tested}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "add", path: "/data/b", value: "2"}, JSONPatch{op: "test", path: "/data/a", value: "0"}]'}}], reinvocationPolicy: Never}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: tested}, spec: {policyName: tested}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: nowhere}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: nowhere}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "add", path: "/metadata/annotations/a", value: "b"}]'}}], reinvocationPolicy: Never}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: nowhere}, spec: {policyName: nowhere}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: absent}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: absent}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "remove", path: "/data/z"}]'}}], reinvocationPolicy: Never}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: absent}, spec: {policyName: absent}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: replaced}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: replaced}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "replace", path: "/x/z", value: 1}]'}}], reinvocationPolicy: Never}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: replaced}, spec: {policyName: replaced}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: stray}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: stray}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "add", path: "/dta", value: "b"}]'}}], reinvocationPolicy: Never}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: stray}, spec: {policyName: stray}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: ignored}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: ignored}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "add", path: "/data/b", value: object.nope}]'}}], failurePolicy: Ignore, reinvocationPolicy: Never}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: ignored}, spec: {policyName: ignored}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: again}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: again}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "replace", path: "/data/a", value: object.data.a + "!"}]'}}], reinvocationPolicy: IfNeeded}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: again}, spec: {policyName: again}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: once}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: once}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "replace", path: "/data/a", value: object.data.a + "!"}]'}}], matchConditions: [{name: a, expression: object.data.a == "1"}], reinvocationPolicy: Never}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: once}, spec: {policyName: once}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
  body: {metadata: {name: missing}, spec: {matchConstraints: {objectSelector: {matchLabels: {case: missing}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}, mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "remove", path: "/data/a"}]'}}], paramKind: {apiVersion: v1, kind: ConfigMap}, reinvocationPolicy: Never}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
  body: {metadata: {name: missing}, spec: {policyName: missing, paramRef: {name: none, parameterNotFoundAction: Deny}}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p, labels: {case: sidecar}}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}]}}
  expect: {status: 201, warnings: [], body: {spec: {initContainers: [{name: proxy, image: 'proxy:gold', resources: {limits: {cpu: 500m}, requests: {cpu: 500m}}, restartPolicy: Always, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}]}, metadata: {annotations: {kubernetes.io/limit-ranger: 'LimitRanger plugin set: cpu request for init container proxy; cpu limit for init container proxy'}}}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p, labels: {case: each}}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}]}}
  expect: {status: 201, warnings: [], body: {spec: {containers: [{imagePullPolicy: Never}]}}}
- method: POST
  path: /api/v1/namespaces/shop/pods?dryRun=All
  body: {metadata: {name: p, labels: {case: atomic}}, spec: {automountServiceAccountToken: false, containers: [{name: c, image: i}]}}
  expect: {status: 403, warnings: [], body: {message: 'policy ''atomic'' with binding ''atomic'' denied request: error applying patch: invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs: .spec.containers[0].args', reason: Invalid}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: misnamed, labels: {case: misnamed}}, data: {a: '1'}}
  expect: {status: 403, warnings: [], body: {message: 'policy ''misnamed'' with binding ''misnamed'' denied request: type mismatch: unexpected type name "Object.spec", expected "Object.metadata", which matches field name path from root Object type', reason: Invalid}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: undeclared, labels: {case: undeclared}}, data: {a: '1'}}
  expect: {status: 403, warnings: [], body: {message: 'policy ''undeclared'' with binding ''undeclared'' denied request: error applying patch: failed to convert patch object to typed object: .dta: field not declared in schema', reason: Invalid}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: escaped, labels: {case: escaped}}, data: {a: '1'}}
  expect: {status: 201, warnings: [], body: {data: {a: '1', team: shop}, metadata: {labels: {case: escaped, example.com/team: shop}}}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: tested, labels: {case: tested}}, data: {a: '1'}}
  expect: {status: 201, warnings: [], body: {data: {a: '1'}}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: nowhere, labels: {case: nowhere}}, data: {a: '1'}}
  expect: {status: 403, warnings: [], body: {details: {causes: [{message: 'policy ''nowhere'' with binding ''nowhere'' denied request: JSON Patch: add operation does not apply: doc is missing path: "/metadata/annotations/a": missing value'}]}, message: 'policy ''nowhere'' with binding ''nowhere'' denied request: JSON Patch: add operation does not apply: doc is missing path: "/metadata/annotations/a": missing value', reason: Invalid}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: absent, labels: {case: absent}}, data: {a: '1'}}
  expect: {status: 403, warnings: [], body: {message: 'policy ''absent'' with binding ''absent'' denied request: JSON Patch: error in remove for path: ''/data/z'': Unable to remove nonexistent key: z: missing value', reason: Invalid}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: replaced, labels: {case: replaced}}, data: {a: '1'}}
  expect: {status: 403, warnings: [], body: {message: 'policy ''replaced'' with binding ''replaced'' denied request: JSON Patch: replace operation does not apply: doc is missing path: /x/z: missing value', reason: Invalid}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: stray, labels: {case: stray}}, data: {a: '1'}}
  expect: {status: 500, warnings: [], body: {message: 'Internal error occurred: strict decoding error: unknown field "dta"', reason: InternalError}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: ignored, labels: {case: ignored}}, data: {a: '1'}}
  expect: {status: 201, warnings: [], body: {data: {a: '1'}}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: again, labels: {case: again}}, data: {a: '1'}}
  expect: {status: 201, warnings: [], body: {data: {a: 1!!}}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: once, labels: {case: once}}, data: {a: '1'}}
  expect: {status: 201, warnings: [], body: {data: {a: 1!}}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: once, labels: {case: once}}, data: {a: '2'}}
  expect: {status: 201, warnings: [], body: {data: {a: '2'}}}
- method: POST
  path: /api/v1/namespaces/shop/configmaps?dryRun=All
  body: {metadata: {name: missing, labels: {case: missing}}, data: {a: '1'}}
  expect: {status: 403, warnings: [], body: {message: 'policy ''missing'' with binding ''missing'' denied request: failed to configure binding: no params found for policy binding with `Deny` parameterNotFoundAction', reason: Forbidden}}
---
name: every check of Pod Security, at old and new versions
release: '1.34'
flags:
- --disable-admission-plugins=ServiceAccount
steps:
- method: POST
  path: /api/v1/namespaces
  body: {metadata: {name: n0, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.18}}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/n0/pods?dryRun=All
  body: {metadata: {name: p}, spec: {hostUsers: false, containers: [{name: c, image: i, securityContext: {privileged: true, procMount: Unmasked, runAsUser: 0, runAsNonRoot: false, capabilities: {add: [SYS_ADMIN, CHOWN]}, seLinuxOptions: {type: spc_t, user: u, role: r}, seccompProfile: {type: Unconfined}, appArmorProfile: {type: Unconfined}}, ports: [{containerPort: 80, hostPort: 80}], livenessProbe: {httpGet: {host: a, port: 1}}, lifecycle: {preStop: {httpGet: {host: b, port: 1}}}}], initContainers: [{name: d, image: i, securityContext: {privileged: true}}]}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: violates PodSecurity "baseline:v1.18": forbidden AppArmor profile (container "c" must not set AppArmor profile type to "Unconfined"), non-default capabilities (container "c" must not include "SYS_ADMIN" in securityContext.capabilities.add), hostPort (container "c" uses hostPort 80), privileged (containers "d", "c" must not set securityContext.privileged=true), procMount (container "c" must not set securityContext.procMount to "Unmasked"), seLinuxOptions (container "c" set forbidden securityContext.seLinuxOptions: type "spc_t"; user may not be set; role may not be set)'}}
- method: POST
  path: /api/v1/namespaces/n0/pods?dryRun=All
  body: {metadata: {name: p, annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined, seccomp.security.alpha.kubernetes.io/pod: unconfined, container.seccomp.security.alpha.kubernetes.io/c: unconfined}}, spec: {hostPID: true, hostIPC: true, hostNetwork: true, securityContext: {runAsUser: 0, runAsNonRoot: false, sysctls: [{name: kernel.panic, value: '1'}], seLinuxOptions: {type: container_engine_t}, seccompProfile: {type: Unconfined}, windowsOptions: {hostProcess: true}}, volumes: [{name: h, hostPath: {path: /}}, {name: "n", nfs: {server: a, path: /}}], containers: [{name: c, image: i, securityContext: {windowsOptions: {hostProcess: true}}}]}}
  expect: {status: 403, warnings: ['metadata.annotations[container.apparmor.security.beta.kubernetes.io/c]: deprecated since v1.30; use the "appArmorProfile" field instead', 'metadata.annotations[container.seccomp.security.alpha.kubernetes.io/c]: non-functional in v1.27+; use the "seccompProfile" field instead'], body: {message: 'pods "p" is forbidden: violates PodSecurity "baseline:v1.18": forbidden AppArmor profiles (container "c" and annotation must not set AppArmor profile type to "Unconfined", "container.apparmor.security.beta.kubernetes.io/c="unconfined""), host namespaces (hostNetwork=true, hostPID=true, hostIPC=true), hostPath volumes (volume "h"), seLinuxOptions (pod set forbidden securityContext.seLinuxOptions: type "container_engine_t"), seccompProfile (forbidden annotations container.seccomp.security.alpha.kubernetes.io/c="unconfined", seccomp.security.alpha.kubernetes.io/pod="unconfined"), forbidden sysctls (kernel.panic), hostProcess (pod and container "c" must not set securityContext.windowsOptions.hostProcess=true)'}}
- method: POST
  path: /api/v1/namespaces/n0/pods?dryRun=All
  body: {metadata: {name: p}, spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_rmem, value: '1'}, {name: net.ipv4.tcp_keepalive_time, value: '1'}], appArmorProfile: {type: Unconfined}}, containers: [{name: c, image: i, securityContext: {capabilities: {drop: [ALL], add: [NET_BIND_SERVICE, CHOWN]}, allowPrivilegeEscalation: false, runAsNonRoot: true}}]}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: violates PodSecurity "baseline:v1.18": forbidden AppArmor profile (pod must not set AppArmor profile type to "Unconfined"), forbidden sysctls (net.ipv4.tcp_rmem, net.ipv4.tcp_keepalive_time)'}}
- method: POST
  path: /api/v1/namespaces
  body: {metadata: {name: n1, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: latest}}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/n1/pods?dryRun=All
  body: {metadata: {name: p}, spec: {hostUsers: false, containers: [{name: c, image: i, securityContext: {privileged: true, procMount: Unmasked, runAsUser: 0, runAsNonRoot: false, capabilities: {add: [SYS_ADMIN, CHOWN]}, seLinuxOptions: {type: spc_t, user: u, role: r}, seccompProfile: {type: Unconfined}, appArmorProfile: {type: Unconfined}}, ports: [{containerPort: 80, hostPort: 80}], livenessProbe: {httpGet: {host: a, port: 1}}, lifecycle: {preStop: {httpGet: {host: b, port: 1}}}}], initContainers: [{name: d, image: i, securityContext: {privileged: true}}]}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: violates PodSecurity "baseline:latest": forbidden AppArmor profile (container "c" must not set AppArmor profile type to "Unconfined"), non-default capabilities (container "c" must not include "SYS_ADMIN" in securityContext.capabilities.add), hostPort (container "c" uses hostPort 80), probe or lifecycle host (container "c" uses probe or lifecycle hosts "a", "b"), privileged (containers "d", "c" must not set securityContext.privileged=true), procMount (container "c" must not set securityContext.procMount to "Unmasked"), seLinuxOptions (container "c" set forbidden securityContext.seLinuxOptions: type "spc_t"; user may not be set; role may not be set), seccompProfile (container "c" must not set securityContext.seccompProfile.type to "Unconfined")'}}
- method: POST
  path: /api/v1/namespaces/n1/pods?dryRun=All
  body: {metadata: {name: p, annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined, seccomp.security.alpha.kubernetes.io/pod: unconfined, container.seccomp.security.alpha.kubernetes.io/c: unconfined}}, spec: {hostPID: true, hostIPC: true, hostNetwork: true, securityContext: {runAsUser: 0, runAsNonRoot: false, sysctls: [{name: kernel.panic, value: '1'}], seLinuxOptions: {type: container_engine_t}, seccompProfile: {type: Unconfined}, windowsOptions: {hostProcess: true}}, volumes: [{name: h, hostPath: {path: /}}, {name: "n", nfs: {server: a, path: /}}], containers: [{name: c, image: i, securityContext: {windowsOptions: {hostProcess: true}}}]}}
  expect: {status: 403, warnings: ['metadata.annotations[container.apparmor.security.beta.kubernetes.io/c]: deprecated since v1.30; use the "appArmorProfile" field instead', 'metadata.annotations[container.seccomp.security.alpha.kubernetes.io/c]: non-functional in v1.27+; use the "seccompProfile" field instead'], body: {message: 'pods "p" is forbidden: violates PodSecurity "baseline:latest": forbidden AppArmor profiles (container "c" and annotation must not set AppArmor profile type to "Unconfined", "container.apparmor.security.beta.kubernetes.io/c="unconfined""), host namespaces (hostNetwork=true, hostPID=true, hostIPC=true), hostPath volumes (volume "h"), seccompProfile (pod must not set securityContext.seccompProfile.type to "Unconfined"), forbidden sysctls (kernel.panic), hostProcess (pod and container "c" must not set securityContext.windowsOptions.hostProcess=true)'}}
- method: POST
  path: /api/v1/namespaces/n1/pods?dryRun=All
  body: {metadata: {name: p}, spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_rmem, value: '1'}, {name: net.ipv4.tcp_keepalive_time, value: '1'}], appArmorProfile: {type: Unconfined}}, containers: [{name: c, image: i, securityContext: {capabilities: {drop: [ALL], add: [NET_BIND_SERVICE, CHOWN]}, allowPrivilegeEscalation: false, runAsNonRoot: true}}]}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: violates PodSecurity "baseline:latest": forbidden AppArmor profile (pod must not set AppArmor profile type to "Unconfined")'}}
- method: POST
  path: /api/v1/namespaces
  body: {metadata: {name: n2, labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.22}}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/n2/pods?dryRun=All
  body: {metadata: {name: p}, spec: {hostUsers: false, containers: [{name: c, image: i, securityContext: {privileged: true, procMount: Unmasked, runAsUser: 0, runAsNonRoot: false, capabilities: {add: [SYS_ADMIN, CHOWN]}, seLinuxOptions: {type: spc_t, user: u, role: r}, seccompProfile: {type: Unconfined}, appArmorProfile: {type: Unconfined}}, ports: [{containerPort: 80, hostPort: 80}], livenessProbe: {httpGet: {host: a, port: 1}}, lifecycle: {preStop: {httpGet: {host: b, port: 1}}}}], initContainers: [{name: d, image: i, securityContext: {privileged: true}}]}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: violates PodSecurity "restricted:v1.22": forbidden AppArmor profile (container "c" must not set AppArmor profile type to "Unconfined"), hostPort (container "c" uses hostPort 80), privileged (containers "d", "c" must not set securityContext.privileged=true), procMount (container "c" must not set securityContext.procMount to "Unmasked"), seLinuxOptions (container "c" set forbidden securityContext.seLinuxOptions: type "spc_t"; user may not be set; role may not be set), allowPrivilegeEscalation != false (containers "d", "c" must set securityContext.allowPrivilegeEscalation=false), unrestricted capabilities (containers "d", "c" must set securityContext.capabilities.drop=["ALL"]; container "c" must not include "CHOWN", "SYS_ADMIN" in securityContext.capabilities.add), runAsNonRoot != true (container "c" must not set securityContext.runAsNonRoot=false), seccompProfile (container "c" must not set securityContext.seccompProfile.type to "Unconfined")'}}
- method: POST
  path: /api/v1/namespaces/n2/pods?dryRun=All
  body: {metadata: {name: p, annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined, seccomp.security.alpha.kubernetes.io/pod: unconfined, container.seccomp.security.alpha.kubernetes.io/c: unconfined}}, spec: {hostPID: true, hostIPC: true, hostNetwork: true, securityContext: {runAsUser: 0, runAsNonRoot: false, sysctls: [{name: kernel.panic, value: '1'}], seLinuxOptions: {type: container_engine_t}, seccompProfile: {type: Unconfined}, windowsOptions: {hostProcess: true}}, volumes: [{name: h, hostPath: {path: /}}, {name: "n", nfs: {server: a, path: /}}], containers: [{name: c, image: i, securityContext: {windowsOptions: {hostProcess: true}}}]}}
  expect: {status: 403, warnings: ['metadata.annotations[container.apparmor.security.beta.kubernetes.io/c]: deprecated since v1.30; use the "appArmorProfile" field instead', 'metadata.annotations[container.seccomp.security.alpha.kubernetes.io/c]: non-functional in v1.27+; use the "seccompProfile" field instead'], body: {message: 'pods "p" is forbidden: violates PodSecurity "restricted:v1.22": forbidden AppArmor profiles (container "c" and annotation must not set AppArmor profile type to "Unconfined", "container.apparmor.security.beta.kubernetes.io/c="unconfined""), host namespaces (hostNetwork=true, hostPID=true, hostIPC=true), seLinuxOptions (pod set forbidden securityContext.seLinuxOptions: type "container_engine_t"), forbidden sysctls (kernel.panic), hostProcess (pod and container "c" must not set securityContext.windowsOptions.hostProcess=true), allowPrivilegeEscalation != false (container "c" must set securityContext.allowPrivilegeEscalation=false), unrestricted capabilities (container "c" must set securityContext.capabilities.drop=["ALL"]), restricted volume types (volumes "h", "n" use restricted volume types "hostPath", "nfs"), runAsNonRoot != true (pod must not set securityContext.runAsNonRoot=false), seccompProfile (pod must not set securityContext.seccompProfile.type to "Unconfined")'}}
- method: POST
  path: /api/v1/namespaces/n2/pods?dryRun=All
  body: {metadata: {name: p}, spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_rmem, value: '1'}, {name: net.ipv4.tcp_keepalive_time, value: '1'}], appArmorProfile: {type: Unconfined}}, containers: [{name: c, image: i, securityContext: {capabilities: {drop: [ALL], add: [NET_BIND_SERVICE, CHOWN]}, allowPrivilegeEscalation: false, runAsNonRoot: true}}]}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: violates PodSecurity "restricted:v1.22": forbidden AppArmor profile (pod must not set AppArmor profile type to "Unconfined"), forbidden sysctls (net.ipv4.tcp_rmem, net.ipv4.tcp_keepalive_time), unrestricted capabilities (container "c" must not include "CHOWN" in securityContext.capabilities.add), seccompProfile (pod or container "c" must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost")'}}
- method: POST
  path: /api/v1/namespaces
  body: {metadata: {name: n3, labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: latest}}}
  expect: {status: 201, warnings: []}
- method: POST
  path: /api/v1/namespaces/n3/pods?dryRun=All
  body: {metadata: {name: p}, spec: {hostUsers: false, containers: [{name: c, image: i, securityContext: {privileged: true, procMount: Unmasked, runAsUser: 0, runAsNonRoot: false, capabilities: {add: [SYS_ADMIN, CHOWN]}, seLinuxOptions: {type: spc_t, user: u, role: r}, seccompProfile: {type: Unconfined}, appArmorProfile: {type: Unconfined}}, ports: [{containerPort: 80, hostPort: 80}], livenessProbe: {httpGet: {host: a, port: 1}}, lifecycle: {preStop: {httpGet: {host: b, port: 1}}}}], initContainers: [{name: d, image: i, securityContext: {privileged: true}}]}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: violates PodSecurity "restricted:latest": forbidden AppArmor profile (container "c" must not set AppArmor profile type to "Unconfined"), hostPort (container "c" uses hostPort 80), probe or lifecycle host (container "c" uses probe or lifecycle hosts "a", "b"), privileged (containers "d", "c" must not set securityContext.privileged=true), procMount (container "c" must not set securityContext.procMount to "Unmasked"), seLinuxOptions (container "c" set forbidden securityContext.seLinuxOptions: type "spc_t"; user may not be set; role may not be set), allowPrivilegeEscalation != false (containers "d", "c" must set securityContext.allowPrivilegeEscalation=false), unrestricted capabilities (containers "d", "c" must set securityContext.capabilities.drop=["ALL"]; container "c" must not include "CHOWN", "SYS_ADMIN" in securityContext.capabilities.add), runAsNonRoot != true (container "c" must not set securityContext.runAsNonRoot=false), runAsUser=0 (container "c" must not set runAsUser=0), seccompProfile (container "c" must not set securityContext.seccompProfile.type to "Unconfined")'}}
- method: POST
  path: /api/v1/namespaces/n3/pods?dryRun=All
  body: {metadata: {name: p, annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined, seccomp.security.alpha.kubernetes.io/pod: unconfined, container.seccomp.security.alpha.kubernetes.io/c: unconfined}}, spec: {hostPID: true, hostIPC: true, hostNetwork: true, securityContext: {runAsUser: 0, runAsNonRoot: false, sysctls: [{name: kernel.panic, value: '1'}], seLinuxOptions: {type: container_engine_t}, seccompProfile: {type: Unconfined}, windowsOptions: {hostProcess: true}}, volumes: [{name: h, hostPath: {path: /}}, {name: "n", nfs: {server: a, path: /}}], containers: [{name: c, image: i, securityContext: {windowsOptions: {hostProcess: true}}}]}}
  expect: {status: 403, warnings: ['metadata.annotations[container.apparmor.security.beta.kubernetes.io/c]: deprecated since v1.30; use the "appArmorProfile" field instead', 'metadata.annotations[container.seccomp.security.alpha.kubernetes.io/c]: non-functional in v1.27+; use the "seccompProfile" field instead'], body: {message: 'pods "p" is forbidden: violates PodSecurity "restricted:latest": forbidden AppArmor profiles (container "c" and annotation must not set AppArmor profile type to "Unconfined", "container.apparmor.security.beta.kubernetes.io/c="unconfined""), host namespaces (hostNetwork=true, hostPID=true, hostIPC=true), forbidden sysctls (kernel.panic), hostProcess (pod and container "c" must not set securityContext.windowsOptions.hostProcess=true), allowPrivilegeEscalation != false (container "c" must set securityContext.allowPrivilegeEscalation=false), unrestricted capabilities (container "c" must set securityContext.capabilities.drop=["ALL"]), restricted volume types (volumes "h", "n" use restricted volume types "hostPath", "nfs"), runAsNonRoot != true (pod must not set securityContext.runAsNonRoot=false), runAsUser=0 (pod must not set runAsUser=0), seccompProfile (pod must not set securityContext.seccompProfile.type to "Unconfined")'}}
- method: POST
  path: /api/v1/namespaces/n3/pods?dryRun=All
  body: {metadata: {name: p}, spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_rmem, value: '1'}, {name: net.ipv4.tcp_keepalive_time, value: '1'}], appArmorProfile: {type: Unconfined}}, containers: [{name: c, image: i, securityContext: {capabilities: {drop: [ALL], add: [NET_BIND_SERVICE, CHOWN]}, allowPrivilegeEscalation: false, runAsNonRoot: true}}]}}
  expect: {status: 403, warnings: [], body: {message: 'pods "p" is forbidden: violates PodSecurity "restricted:latest": forbidden AppArmor profile (pod must not set AppArmor profile type to "Unconfined"), unrestricted capabilities (container "c" must not include "CHOWN" in securityContext.capabilities.add), seccompProfile (pod or container "c" must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost")'}}
