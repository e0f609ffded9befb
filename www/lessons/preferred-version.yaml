format: 1
title: Which apiVersion comes back
summary: An object has no API version of its own. The version that you see is the one that was asked for.
steps:
- title: A Deployment, as apps/v1
  text: |
    This 1.17 server has the old Deployment APIs turned on, as every cluster had up to 1.15.
    We create a Deployment as `apps/v1`, and it is stored as `apps/v1`.
  server: 1.17 --runtime-config=extensions/v1beta1/deployments=true,apps/v1beta2=true
  manifest: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          containers:
          - name: web
            image: web:1
  look: {stage: Stored}
  claims:
  - {that: stored.apiVersion, is: apps/v1}

- title: Read it back
  text: |
    Now we ask kubectl for it, by the usual short name.
  kubectl:
    commands: [get deploy web -o yaml]
  look: {view: kubectl}
  predict:
    question: Which `apiVersion` does `kubectl get deploy web -o yaml` print?
    choices:
    - text: "`apps/v1`, as it was created and stored"
      if: [{that: output, has: "apiVersion: apps/v1\nkind"}]
    - text: "`extensions/v1beta1`"
      if: [{that: output, has: "apiVersion: extensions/v1beta1\nkind"}]
    - text: "`apps/v1beta2`"
      if: [{that: output, has: "apiVersion: apps/v1beta2\nkind"}]
    explanation: >
      `deploy` names no group, so kubectl takes the first group in discovery that has such a resource.
      `extensions` is listed before `apps`. The requests under the command show the URL that it chose.
  claims:
  - {get: /apis, that: "reply.groups[1].name", is: extensions}
  - {get: /apis, that: "reply.groups[2].name", is: apps}

- title: One object, several views
  text: |
    Nothing was changed or copied. The server converts the one stored object to the version in each request's URL.
    Here are two readings side by side, with the same `uid`.

    So reading objects back cannot tell you which version your manifests use. Look in the manifests.
  look: {readAs: [apps/v1, extensions/v1beta1]}
  claims:
  - {get: /apis/extensions/v1beta1/namespaces/default/deployments/web, that: reply.apiVersion, is: extensions/v1beta1}
  - {get: /apis/apps/v1/namespaces/default/deployments/web, that: reply.apiVersion, is: apps/v1}
  - {get: /apis/apps/v1/deployments, that: "reply.items[1]", is: null}

- title: Ask for the version that you want
  text: |
    A resource can be named in full, as `resource.version.group`.
  look: {view: kubectl}
  fix:
    task: Run a command that prints the Deployment as YAML in `apps/v1`.
    until:
    - {that: output, has: "apiVersion: apps/v1\n"}
    - {that: output, has: "kind: Deployment"}
    - {that: output, lacks: "apiVersion: extensions/v1beta1\nkind"}
    solution:
      kubectl:
        commands: [get deploy web -o yaml, get deployments.v1.apps web -o yaml]
    explanation: >
      Use the full name in scripts. What a short name means depends on what the server serves, and an upgrade changes that.
