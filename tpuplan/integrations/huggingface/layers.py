"""The layers that are not plain: experts, latent attention and local attention."""

from tpuplan.integrations.huggingface.keys import Keys
from tpuplan.model.workload import Experts, LatentAttention, LocalAttention

_LOCAL = ("sliding_attention", "chunked_attention")
LAYER_TYPES = ("full_attention", *_LOCAL)


def experts_of(keys: Keys, layers: int) -> Experts | None:
    count = keys.count("num_local_experts", "num_experts", "n_routed_experts")
    if not (count and keys.flag("enable_moe_block", True)) or not (
        sparse := _expert_layers(keys, layers)
    ):
        return None
    per_token = keys.required("num_experts_per_tok", "experts_per_token", "top_k_experts")
    if per_token > count:
        message = f"a token goes to {per_token:,} experts, of only {count:,}; lower it"
        keys.report("num_experts_per_tok", "conflict", message)
    width = keys.required("moe_intermediate_size", "expert_intermediate_size", "intermediate_size")
    shared = keys.count("shared_expert_intermediate_size") or keys.count("n_shared_experts") * width
    if keys.family.shared_expert:
        shared = keys.required(keys.family.shared_expert)
    return Experts(count, per_token, width, shared, layers - sparse)


def _expert_layers(keys: Keys, layers: int) -> int:
    if (listed := keys.items("moe_layers")) is not None:
        return min(len(listed), layers)
    if kinds := keys.items("mlp_layer_types"):
        return kinds[:layers].count("sparse")
    first, every = keys.count("first_k_dense_replace"), keys.optional("moe_layer_freq") or 1
    if (step := keys.optional("decoder_sparse_step", "interleave_moe_layer_step") or 1) > 1:
        sparse = range(first + (step - 1 - first) % step, layers, step)
    else:
        sparse = range(-(-first // every) * every, layers, every)
    dense = {layer for layer in keys.items("mlp_only_layers") or () if isinstance(layer, int)}
    return len(sparse) - sum(layer in sparse for layer in dense)


def latent_attention_of(keys: Keys) -> LatentAttention | None:
    if not (rank := keys.optional("kv_lora_rank")):
        return None
    rope_dim, value_dim = keys.required("qk_rope_head_dim"), keys.required("v_head_dim")
    return LatentAttention(rank, rope_dim, value_dim, keys.count("q_lora_rank") or None)


def local_attention_of(keys: Keys, layers: int) -> LocalAttention | None:
    chunk = keys.count("attention_chunk_size")
    # Qwen's configs name a window, and then switch it off.
    slides = keys.flag("use_sliding_window", not keys.model_type.startswith("qwen"))
    if not (window := chunk or (slides and keys.count("sliding_window"))):
        return None
    if kinds := keys.items("layer_types"):
        local = sum(kind in _LOCAL for kind in kinds[:layers])
    elif every := keys.optional("sliding_window_pattern") or keys.family.global_every:
        local = layers - layers // every
    else:
        local = layers - keys.count("max_window_layers")
    return LocalAttention(local, window, bool(chunk)) if local > 0 else None
