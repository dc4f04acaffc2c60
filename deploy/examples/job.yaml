# A 4x4x8 slice has 128 chips, on 32 hosts. Each host runs one Pod.
apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  parallelism: 32
  completions: 32
  completionMode: Indexed
  backoffLimitPerIndex: 10  # or each restart counts 32 times, and backs off for ten minutes
  template:
    metadata:
      annotations:
        cloud.google.com/gke-tpu-slice-topology: 4x4x8
        tpuplan/duration: 6h
    spec:
      schedulingGates: [{name: tpuplan/slice}]
      restartPolicy: Never
      tolerations:
        - {key: google.com/tpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: train
          image: registry.example.org/train:1
          resources:
            limits: {google.com/tpu: 4}
