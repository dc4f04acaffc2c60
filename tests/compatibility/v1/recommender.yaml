# Parameters and features as in the TPU v4 paper's example. The width and batch are illustrative.
format: tpuplan/workload/v1
name: recommender
recommender:
  embedding_parameters: 20000000000
  dense_parameters: 100000000
  features: 300
  embedding_width: 128
  batch_examples: 262144
