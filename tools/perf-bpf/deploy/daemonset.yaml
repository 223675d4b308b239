# SPDX-License-Identifier: GPL-2.0-only
# The agent on every node. Documentation/fleet.rst has the namespace and the secret that it needs.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: perf-bpf
  namespace: perf-bpf
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: perf-bpf
  template:
    metadata:
      labels:
        app.kubernetes.io/name: perf-bpf
    spec:
      hostPID: true
      hostNetwork: true
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: agent
          image: perf-bpf # as you named it in your registry
          args:
            - agent
            - --listen=:9477
            - --token-file=/etc/perf-bpf/token
            - --output=/var/lib/perf-bpf/perf.data
          ports:
            - name: metrics
              containerPort: 9477
          readinessProbe:
            httpGet:
              path: /healthz
              port: metrics
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
            limits:
              memory: 512Mi
          securityContext:
            readOnlyRootFilesystem: true
            # The runtimes' default profiles keep a container from seeing the host's processes.
            appArmorProfile:
              type: Unconfined
            seLinuxOptions:
              type: spc_t
            # perf-bpf-agent(1) says what each is for.
            capabilities:
              drop: [ALL]
              add: [SYS_ADMIN, SYSLOG, NET_ADMIN, SYS_PTRACE, DAC_READ_SEARCH, SETUID, SETGID, IPC_LOCK]
          volumeMounts:
            - {name: cgroups, mountPath: /sys/fs/cgroup, readOnly: true}
            - {name: pins, mountPath: /sys/fs/bpf, readOnly: true, mountPropagation: HostToContainer}
            # Only the names of the files in these two are read.
            - {name: pods, mountPath: /var/log/pods, readOnly: true}
            - {name: containers, mountPath: /var/log/containers, readOnly: true}
            - {name: token, mountPath: /etc/perf-bpf, readOnly: true}
            - {name: recordings, mountPath: /var/lib/perf-bpf}
      volumes:
        - {name: cgroups, hostPath: {path: /sys/fs/cgroup}}
        - {name: pins, hostPath: {path: /sys/fs/bpf}}
        - {name: pods, hostPath: {path: /var/log/pods}}
        - {name: containers, hostPath: {path: /var/log/containers}}
        - {name: token, secret: {secretName: perf-bpf}}
        - {name: recordings, hostPath: {path: /var/lib/perf-bpf, type: DirectoryOrCreate}}
