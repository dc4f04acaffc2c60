"""The public sizes of well-known models, under the keys of their Hugging Face configs."""

import json

from tests.support import write

_SIZES = (
    "num_hidden_layers",
    "hidden_size",
    "intermediate_size",
    "num_attention_heads",
    "num_key_value_heads",
    "vocab_size",
)


def config(model_type, *sizes, **keys):
    return {"model_type": model_type, **dict(zip(_SIZES, sizes, strict=False)), **keys}


# fmt: off
MODELS = {
    "Llama 3.1 8B": config("llama", 32, 4096, 14336, 32, 8, 128256),
    "Llama 3.1 70B": config("llama", 80, 8192, 28672, 64, 8, 128256),
    "Llama 3.1 405B": config("llama", 126, 16384, 53248, 128, 8, 128256),
    "Llama 3.2 1B": config("llama", 16, 2048, 8192, 32, 8, 128256, tie_word_embeddings=True),
    "Mixtral 8x7B": config(
        "mixtral", 32, 4096, 14336, 32, 8, 32000, num_local_experts=8, num_experts_per_tok=2,
        sliding_window=None,
    ),
    "Qwen1.5 MoE": config(
        "qwen2_moe", 24, 2048, 5632, 16, 16, 151936, num_experts=60, num_experts_per_tok=4,
        moe_intermediate_size=1408, shared_expert_intermediate_size=5632, decoder_sparse_step=1,
        sliding_window=32768, use_sliding_window=False, max_window_layers=21,
    ),
    "Qwen3 235B": config(
        "qwen3_moe", 94, 4096, 12288, 64, 4, 151936, head_dim=128, num_experts=128,
        num_experts_per_tok=8, moe_intermediate_size=1536, mlp_only_layers=[],
    ),
    "DeepSeek V3": config(
        "deepseek_v3", 61, 7168, 18432, 128, 128, 129280, n_routed_experts=256,
        n_shared_experts=1, num_experts_per_tok=8, moe_intermediate_size=2048,
        first_k_dense_replace=3, moe_layer_freq=1, q_lora_rank=1536, kv_lora_rank=512,
        qk_nope_head_dim=128, qk_rope_head_dim=64, v_head_dim=128, num_nextn_predict_layers=1,
    ),
    "DeepSeek V2 Lite": config(
        "deepseek_v2", 27, 2048, 10944, 16, 16, 102400, n_routed_experts=64, n_shared_experts=2,
        num_experts_per_tok=6, moe_intermediate_size=1408, first_k_dense_replace=1,
        q_lora_rank=None, kv_lora_rank=512, qk_nope_head_dim=128, qk_rope_head_dim=64,
        v_head_dim=128,
    ),
    "Llama 4 Maverick": config("llama4", vision_config={"hidden_size": 1408}, text_config=config(
        "llama4_text", 48, 5120, 8192, 40, 8, 202048, head_dim=128, intermediate_size_mlp=16384,
        num_local_experts=128, num_experts_per_tok=1, interleave_moe_layer_step=2,
        attention_chunk_size=8192,
    )),
    # Its config leaves the heads and the vocabulary to the library's defaults.
    "Gemma 3 4B": config(
        "gemma3", text_config=config("gemma3_text", 34, 2560, 10240, sliding_window=1024)
    ),
    "gpt-oss 120B": config(
        "gpt_oss", 36, 2880, 2880, 64, 8, 201088, head_dim=64, num_local_experts=128,
        experts_per_token=4, sliding_window=128,
        layer_types=["sliding_attention", "full_attention"] * 18,
    ),
    "GPT-2": config(
        "gpt2", n_layer=12, n_embd=768, n_head=12, n_inner=None, n_positions=1024, vocab_size=50257
    ),
}
# fmt: on


def write_config(name, path="config.json", **changes):
    return write(path, json.dumps(MODELS[name] | changes, indent=2))
