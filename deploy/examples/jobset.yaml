# Two slices that start together. When a Pod fails, the JobSet makes both Jobs again at once.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: pretrain}
spec:
  failurePolicy: {maxRestarts: 100}
  replicatedJobs:
    - name: slice
      replicas: 2
      template:
        spec:
          parallelism: 16
          completions: 16
          backoffLimit: 0
          template:
            metadata:
              annotations:
                cloud.google.com/gke-tpu-slice-topology: 4x4x4
                tpuplan/gang: pretrain
                tpuplan/count: "2"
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
