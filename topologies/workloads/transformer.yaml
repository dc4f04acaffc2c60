# An illustrative decoder of 70 billion parameters.
format: tpuplan/workload/v1
name: decoder-70b
transformer:
  layers: 80
  d_model: 8192
  d_ff: 24576
  gated_mlp: true
  heads: 64
  vocabulary: 32000
  sequence_length: 4096
  batch_sequences: 512
