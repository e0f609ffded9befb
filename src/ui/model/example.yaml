# This 1.34 server emulates 1.32. It knows hostUsers, so even
# Strict validation passes, and then it drops the field.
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
      hostUsers: false
      containers:
        - name: web
          image: nginx:1.27
