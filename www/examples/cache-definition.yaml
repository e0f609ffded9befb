# The schemas of every version that cache-operator has ever had.
# Its lifecycle says which release has which.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: caches.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {plural: caches, kind: Cache}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        service: {namespace: cache-operator, name: convert}
  versions:
    - name: v1
      served: true
      storage: true
      schema: &current
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [memory]
              properties:
                memory:
                  type: object
                  required: [megabytes]
                  properties:
                    megabytes: {type: integer, minimum: 1}
                tier:
                  description: How well the cache is looked after.
                  type: string
                  enum: [bronze, gold]
                eviction:
                  description: Which entry goes when the cache is full.
                  type: string
                  enum: [Oldest, LeastUsed]
    - name: v1beta1
      served: true
      storage: false
      schema: *current
    - name: v1alpha1
      served: true
      storage: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size]
              properties:
                size: {type: integer, minimum: 1, description: In megabytes.}
                eviction:
                  type: string
                  enum: [Oldest, LeastUsed]
