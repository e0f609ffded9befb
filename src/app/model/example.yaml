# This server emulates an older version. It knows the field
# hostnameOverride, so Strict passes, and then it drops it.
# Change a version above, or paste your own manifests here.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      hostnameOverride: shop.example.com
      containers:
        - name: web
          image: nginx:1.27
