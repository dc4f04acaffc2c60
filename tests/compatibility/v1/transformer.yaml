# An illustrative decoder on four slices. The network's rate is an example: use your own.
format: tpuplan/workload/v1
name: decoder-13b
transformer:
  {layers: 40, d_model: 5120, d_ff: 20480, heads: 40, vocabulary: 32000, sequence_length: 2048,
   batch_sequences: 2048}
slices: 4
dcn_gb_per_s_per_chip: 3
