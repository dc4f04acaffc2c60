# One tpuplan for this cluster. Set both `image` lines to the image that you built.
apiVersion: v1
kind: Namespace
metadata:
  name: tpuplan
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: tpuplan, namespace: tpuplan}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: tpuplan-workloads}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: [accelerator.gke.io], resources: [slices], verbs: [list, watch, create, delete, patch]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, patch, delete]}
  - {apiGroups: [""], resources: [pods/eviction, events], verbs: [create]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: tpuplan-workloads}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tpuplan-workloads}
subjects:
  - {kind: ServiceAccount, name: tpuplan, namespace: tpuplan}
---
apiVersion: v1
kind: Service
metadata:
  name: tpuplan
  namespace: tpuplan
  labels: {app.kubernetes.io/name: tpuplan}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: tpuplan}
  ports:
    - {name: metrics, port: 9464}
---
# A StatefulSet never runs two replicas at once, and keeps the volume if it is deleted.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: tpuplan, namespace: tpuplan}
spec:
  replicas: 1
  serviceName: tpuplan
  selector:
    matchLabels: {app.kubernetes.io/name: tpuplan}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tpuplan}
    spec:
      serviceAccountName: tpuplan
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        # Only the first start imports. After that, `sync` refreshes the fleet behind its brake.
        - name: import
          image: tpuplan:latest
          command:
            - sh
            - -c
            - test -e fleet.yaml || tpuplan import kubernetes --context in-cluster --workloads --out fleet.yaml
          workingDir: /var/lib/tpuplan
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/tpuplan}
            - {name: tmp, mountPath: /tmp}
      containers:
        - name: sync
          image: tpuplan:latest
          # Add --preempt and --max-stops=N to let a higher priority evict a lower one.
          args:
            - sync
            - fleet.yaml
            - --yes
            - --every=5m
            - --format=json
            - --metrics-port=9464
            - --metrics-address=0.0.0.0
          workingDir: /var/lib/tpuplan
          ports:
            - {name: metrics, containerPort: 9464}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            initialDelaySeconds: 30
            periodSeconds: 30
            timeoutSeconds: 10
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/tpuplan}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
