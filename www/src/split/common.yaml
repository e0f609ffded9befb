# What the engine's first part can answer by itself. Whatever is added here makes the first download larger.
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  namespace: default
  annotations:
    note: "Kept as it is"
data:
  greeting: hello
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector:
    app: web
  ports:
    - name: http
      port: 80
      targetPort: 8080
---
apiVersion: v1
kind: Pod
metadata:
  name: web
  labels:
    app: web
spec:
  containers:
    - name: web
      image: nginx
      args: ["--port", "8080"]
      ports:
        - containerPort: 8080
      env:
        - name: MODE
          value: live
      resources:
        requests:
          cpu: 100m
        limits:
          memory: 128Mi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: nginx
