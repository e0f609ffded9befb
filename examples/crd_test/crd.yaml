apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backups.example.com
spec:
  group: example.com
  names: {kind: Backup, plural: backups}
  scope: Namespaced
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
              required: [bucket]
              properties:
                bucket:
                  type: string
                  x-kubernetes-validations:
                    - {rule: self == oldSelf, message: the bucket cannot change}
                keepDays: {type: integer, minimum: 1, default: 30}
