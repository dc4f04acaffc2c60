# The published sizes of the models in runs.csv, under the keys of a Hugging Face config.
# A `model_type` may only stand for a way of building layers.
llama3.1-405b:
  family: Llama 3.1
  config: {model_type: llama, num_hidden_layers: 126, hidden_size: 16384, intermediate_size: 53248,
    num_attention_heads: 128, num_key_value_heads: 8, vocab_size: 128256}
llama3.1-70b:
  family: Llama 3.1
  config: {model_type: llama, num_hidden_layers: 80, hidden_size: 8192, intermediate_size: 28672,
    num_attention_heads: 64, num_key_value_heads: 8, vocab_size: 128256}
llama3.1-8b-wide:
  family: Llama 3.1
  config: {model_type: llama, num_hidden_layers: 32, hidden_size: 4096, intermediate_size: 14336,
    num_attention_heads: 16, num_key_value_heads: 4, vocab_size: 128256, head_dim: 256}
deepseek-v3:
  family: DeepSeek V3
  config: {model_type: deepseek_v3, num_hidden_layers: 61, hidden_size: 7168, intermediate_size: 18432,
    num_attention_heads: 128, num_key_value_heads: 128, vocab_size: 129280, n_routed_experts: 256,
    n_shared_experts: 1, num_experts_per_tok: 8, moe_intermediate_size: 2048, first_k_dense_replace: 3,
    moe_layer_freq: 1, q_lora_rank: 1536, kv_lora_rank: 512, qk_nope_head_dim: 128, qk_rope_head_dim: 64,
    v_head_dim: 128, num_nextn_predict_layers: 1}
qwen3-235b:
  family: Qwen3
  config: {model_type: qwen3_moe, num_hidden_layers: 94, hidden_size: 4096, intermediate_size: 12288,
    num_attention_heads: 64, num_key_value_heads: 4, vocab_size: 151936, head_dim: 128, num_experts: 128,
    num_experts_per_tok: 8, moe_intermediate_size: 1536}
gpt-oss-120b:
  family: gpt-oss
  config: {model_type: gpt_oss, num_hidden_layers: 36, hidden_size: 2880, intermediate_size: 2880,
    num_attention_heads: 64, num_key_value_heads: 8, vocab_size: 201088, head_dim: 64, num_local_experts: 128,
    experts_per_token: 4, sliding_window: 128}
llama4-maverick:
  family: Llama 4
  config: {model_type: llama4_text, num_hidden_layers: 48, hidden_size: 5120, intermediate_size: 8192,
    num_attention_heads: 40, num_key_value_heads: 8, vocab_size: 202048, head_dim: 128, intermediate_size_mlp: 16384,
    num_local_experts: 128, num_experts_per_tok: 1, interleave_moe_layer_step: 2, attention_chunk_size: 8192}
llama4-scout:
  family: Llama 4
  config: {model_type: llama4_text, num_hidden_layers: 48, hidden_size: 5120, intermediate_size: 8192,
    num_attention_heads: 40, num_key_value_heads: 8, vocab_size: 202048, head_dim: 128, intermediate_size_mlp: 16384,
    num_local_experts: 16, num_experts_per_tok: 1, interleave_moe_layer_step: 1, attention_chunk_size: 8192}
gemma4-31b:
  family: Gemma 4
  config: {model_type: gemma4_text, num_hidden_layers: 60, hidden_size: 5376, intermediate_size: 21504,
    num_attention_heads: 32, num_key_value_heads: 16, vocab_size: 262144, num_global_key_value_heads: 4,
    hidden_size_per_layer_input: 0, attention_k_eq_v: true, sliding_window: 1024}
gemma4-26b:
  family: Gemma 4
  config: {model_type: gemma4_text, num_hidden_layers: 30, hidden_size: 2816, intermediate_size: 2112,
    num_attention_heads: 16, num_key_value_heads: 8, vocab_size: 262144, num_global_key_value_heads: 2,
    enable_moe_block: true, num_experts: 128, top_k_experts: 8, moe_intermediate_size: 704, hidden_size_per_layer_input: 0,
    attention_k_eq_v: true, sliding_window: 1024}
gemma4-e2b:
  family: Gemma 4
  config:
    model_type: gemma4_text
    num_hidden_layers: 35
    hidden_size: 1536
    intermediate_size: 6144
    num_attention_heads: 8
    num_key_value_heads: 1
    vocab_size: 262144
    num_kv_shared_layers: 20
    use_double_wide_mlp: true
    layer_types: [sliding_attention, sliding_attention, sliding_attention, sliding_attention, full_attention,
      sliding_attention, sliding_attention, sliding_attention, sliding_attention, full_attention,
      sliding_attention, sliding_attention, sliding_attention, sliding_attention, full_attention,
      sliding_attention, sliding_attention, sliding_attention, sliding_attention, full_attention,
      sliding_attention, sliding_attention, sliding_attention, sliding_attention, full_attention,
      sliding_attention, sliding_attention, sliding_attention, sliding_attention, full_attention,
      sliding_attention, sliding_attention, sliding_attention, sliding_attention, full_attention]
gemma4-e4b:
  family: Gemma 4
  config: {model_type: gemma4_text, num_hidden_layers: 42, hidden_size: 2560, intermediate_size: 10240,
    num_attention_heads: 8, num_key_value_heads: 2, vocab_size: 262144, num_kv_shared_layers: 18}
gpt3-175b:
  family: GPT-3
  config: {model_type: gpt2, num_hidden_layers: 96, hidden_size: 12288, intermediate_size: 49152,
    num_attention_heads: 96, num_key_value_heads: 96, vocab_size: 50304, n_positions: 16384}
maxtext-32b:
  family: MaxText
  config: {model_type: llama, num_hidden_layers: 32, hidden_size: 8192, intermediate_size: 28672,
    num_attention_heads: 64, num_key_value_heads: 64, vocab_size: 32000, head_dim: 128}
maxtext-64b:
  family: MaxText
  config: {model_type: llama, num_hidden_layers: 64, hidden_size: 8192, intermediate_size: 28672,
    num_attention_heads: 64, num_key_value_heads: 64, vocab_size: 32000, head_dim: 128}
maxtext-128b:
  family: MaxText
  config: {model_type: llama, num_hidden_layers: 64, hidden_size: 8192, intermediate_size: 57344,
    num_attention_heads: 128, num_key_value_heads: 128, vocab_size: 32000, head_dim: 128}
maxtext-256b:
  family: MaxText
  config: {model_type: llama, num_hidden_layers: 64, hidden_size: 16384, intermediate_size: 57344,
    num_attention_heads: 128, num_key_value_heads: 128, vocab_size: 32000, head_dim: 128}
maxtext-512b:
  family: MaxText
  config: {model_type: llama, num_hidden_layers: 128, hidden_size: 16384, intermediate_size: 57344,
    num_attention_heads: 128, num_key_value_heads: 128, vocab_size: 32000, head_dim: 128}
maxtext-1024b:
  family: MaxText
  config: {model_type: llama, num_hidden_layers: 128, hidden_size: 16384, intermediate_size: 114688,
    num_attention_heads: 256, num_key_value_heads: 256, vocab_size: 32000, head_dim: 128}
maxtext-22b:
  family: MaxText
  config: {model_type: starcoder2, num_hidden_layers: 48, hidden_size: 6144, intermediate_size: 24576,
    num_attention_heads: 24, num_key_value_heads: 24, vocab_size: 32768, head_dim: 256}
maxtext-52b:
  family: MaxText
  config: {model_type: starcoder2, num_hidden_layers: 32, hidden_size: 12288, intermediate_size: 49152,
    num_attention_heads: 32, num_key_value_heads: 32, vocab_size: 32768, head_dim: 256}
