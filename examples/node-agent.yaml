# A DaemonSet and its ConfigMap, as a chart would render them. To run it as a static pod:
#
#   butane-rs static-pod examples/node-agent.yaml --release 4.18 --role worker \
#     --drop-service-account --volume tls=/etc/node-agent/tls
apiVersion: v1
kind: ConfigMap
metadata:
  name: node-agent
  namespace: kube-system
data:
  level: info
  agent.toml: |
    listen = "127.0.0.1:9410"
    certificate = "/tls/tls.crt"
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-agent
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app: node-agent
  template:
    metadata:
      labels:
        app: node-agent
    spec:
      serviceAccountName: node-agent
      priorityClassName: system-node-critical
      hostNetwork: true
      tolerations:
        - operator: Exists
      containers:
        - name: agent
          image: registry.example.com/node-agent:1.4.0
          args: [--config=/config/agent.toml]
          env:
            - name: LOG_LEVEL
              valueFrom:
                configMapKeyRef: {name: node-agent, key: level}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          volumeMounts:
            - {name: config, mountPath: /config}
            - {name: tls, mountPath: /tls}
      volumes:
        - name: config
          configMap:
            name: node-agent
            items:
              - {key: agent.toml, path: agent.toml}
        - name: tls
          secret:
            secretName: node-agent-tls
