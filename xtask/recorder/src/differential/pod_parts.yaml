# What the Pods of the Pod Security run are put together from.
hardened:
  pods: {spec: {securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}}}
  containers: {securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
pods:
- spec: {hostNetwork: true}
- spec: {hostPID: true, hostIPC: true}
- spec: {hostUsers: false}
- spec: {hostUsers: false, securityContext: {runAsUser: 0}}
- spec: {os: {name: windows}}
- spec: {os: {name: linux}}
- spec: {hostNetwork: true, securityContext: {windowsOptions: {hostProcess: true}}}
- spec: {securityContext: {runAsNonRoot: false}}
- spec: {securityContext: {runAsNonRoot: true}}
- spec: {securityContext: {runAsUser: 0}}
- spec: {securityContext: {seccompProfile: {type: Unconfined}}}
- spec: {securityContext: {appArmorProfile: {type: Unconfined}}}
- spec: {securityContext: {seLinuxOptions: {type: spc_t, role: r}}}
- spec: {securityContext: {seLinuxOptions: {type: container_engine_t}}}
- spec: {securityContext: {sysctls: [{name: kernel.msgmax, value: "1"}, {name: kernel.shm_rmid_forced, value: "1"}]}}
- spec: {securityContext: {sysctls: [{name: net.ipv4.ip_local_reserved_ports, value: "1"}]}}
- spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_keepalive_time, value: "1"}, {name: net.ipv4.tcp_rmem, value: "1"}]}}
- spec: {volumes: [{name: root, hostPath: {path: /}}]}
- spec: {volumes: [{name: logs, hostPath: {path: /var/log}}, {name: scratch}]}
- spec: {volumes: [{name: share, nfs: {server: a, path: /}}, {name: keys, secret: {secretName: a}}]}
- spec: {volumes: [{name: model, image: {reference: a}}]}
- metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}}
- metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: localhost/a}}
- metadata: {annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}}
- metadata: {annotations: {container.seccomp.security.alpha.kubernetes.io/app: unconfined}}
- metadata: {annotations: {seccomp.security.alpha.kubernetes.io/pod: runtime/default}}
containers:
- securityContext: {privileged: true}
- securityContext: {privileged: false}
- securityContext: {allowPrivilegeEscalation: true}
- securityContext: {capabilities: {add: [NET_ADMIN, CHOWN]}}
- securityContext: {capabilities: {add: [NET_BIND_SERVICE], drop: [all]}}
- securityContext: {capabilities: {add: [SYS_TIME]}}
- securityContext: {procMount: Unmasked}
- securityContext: {procMount: Default}
- securityContext: {runAsNonRoot: false}
- securityContext: {runAsNonRoot: true, runAsUser: 1000}
- securityContext: {runAsUser: 0}
- securityContext: {seccompProfile: {type: Unconfined}}
- securityContext: {seccompProfile: {type: Localhost, localhostProfile: a}}
- securityContext: {appArmorProfile: {type: Unconfined}}
- securityContext: {appArmorProfile: {type: RuntimeDefault}}
- securityContext: {seLinuxOptions: {user: u, type: container_t}}
- securityContext: {seLinuxOptions: {type: other_t, level: s0}}
- ports: [{containerPort: 80}]
- ports: [{containerPort: 8080, hostPort: 8080}, {containerPort: 90, hostPort: 90}]
- livenessProbe: {httpGet: {host: a.example, port: 80}}
- readinessProbe: {tcpSocket: {host: b.example, port: 80}}
- lifecycle: {preStop: {httpGet: {host: c.example, port: 80}}}
