# An illustrative mixture of experts, with a batch so small that sending tokens beats fetching weights.
format: tpuplan/workload/v1
name: experts-400b
transformer:
  layers: 48
  d_model: 6144
  d_ff: 16384
  gated_mlp: true
  heads: 48
  kv_heads: 8
  vocabulary: 128000
  tied_embeddings: false
  experts: {count: 256, per_token: 6, d_ff: 1792, shared_d_ff: 1792, dense_layers: 2}
  sequence_length: 4096
  batch_sequences: 256
