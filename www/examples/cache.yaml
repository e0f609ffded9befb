# cache-operator follows the versions above: emulating 1.34, it acts as its 1.2.
# Move the emulated version, and watch Object, Discovery and OpenAPI.
apiVersion: example.com/v1beta1
kind: Cache
metadata:
  name: sessions
  annotations:
    example.com/tier: gold
spec:
  memory:
    megabytes: 512
  eviction: LeastUsed
