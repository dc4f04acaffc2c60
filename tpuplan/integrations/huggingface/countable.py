"""Refusing a model whose parameters we would count wrongly."""

import re

from tpuplan.integrations.huggingface.keys import Keys
from tpuplan.integrations.huggingface.layers import LAYER_TYPES
from tpuplan.text.words import quoted

# In a family that we do not know, these give away a layer that is not Llama's.
_OTHER_LAYERS = re.compile(
    r"mamba|ssm|conv|linear_|state_size|recurren|lru|hybrid|block_(type|config)|layer_pattern"
    r"|expert|moe|lora|index_|per_layer|shared|global_head|swa_|cross_att|encoder|decoder_"
    r"|ffn_|mlp_(?!bias)|ngram|cycles|zero_|multi_query|attn_.*gate|gat(e|ing)"
)
# The keys of that kind that some known family has, and that are counted as they are there.
_COUNTED = re.compile(
    r"num_(local_)?experts(_per_tok)?|experts_per_token|n_(routed|shared)_experts"
    r"|(moe|shared_expert)_intermediate_size|moe_layer(s|_freq)|(kv|q)_lora_rank"
    r"|decoder_sparse_step|interleave_moe_layer_step|mlp_(only_layers|layer_types)"
)
# DeepSeek V3.2 and GLM-5 choose each token's keys with a small indexer.
INDEXER = re.compile(r"index(er)?_\w+")
_MEND = "describe the nearest decoder in a workload file (`tpuplan schema workload` lists its keys)"


def check_countable(keys: Keys) -> None:
    """Raises, with the key that shows why not."""
    if found := _obstacle(keys):
        key, cause = found
        name = f"this {quoted(keys.model_type)} model" if keys.model_type else "this model"
        keys.report(key, "unsupported", f"cannot count the parameters of {name}: {cause}; {_MEND}")
    keys.file.raise_errors()


def _obstacle(keys: Keys) -> tuple[str, str] | None:
    for key in ("is_encoder_decoder", "add_cross_attention"):
        if keys.data.get(key) is True:
            return key, "it is more than a decoder"
    for kind in keys.items("layer_types") or ():
        if kind not in (*LAYER_TYPES, "deepseek_sparse_attention"):
            return "layer_types", f"it has layers of type {quoted(kind)}"
    if keys.is_known:
        return None
    for key, value in keys.data.items():
        is_counted = _COUNTED.fullmatch(key) or (
            "kv_lora_rank" in keys.data and INDEXER.fullmatch(key)
        )
        if value and _OTHER_LAYERS.search(key) and not is_counted:
            return (
                key,
                f"its family is unknown, and {quoted(key)} stands for layers that no known one has",
            )
    is_gated = keys.data.get("hidden_act") == "silu" and "rms_norm_eps" in keys.data
    # Every known family with such experts or attention has gated MLPs, unless it says otherwise.
    is_gated |= keys.data.get("hidden_act", "silu") == "silu" and any(
        map(_COUNTED.fullmatch, keys.data)
    )
    if keys.model_type and not (is_gated and "intermediate_size" in keys.data):
        return "model_type", "its family is unknown, and it is not built like a known one"
    return None


def nearest_family(keys: Keys) -> str:
    if keys.data.get("kv_lora_rank"):
        return "DeepSeek V3"
    if keys.data.get("n_routed_experts"):
        return "GLM-4.5"
    return (
        "Qwen3 MoE"
        if keys.data.get("num_experts")
        else "Mixtral"
        if keys.data.get("num_local_experts")
        else "Llama"
    )
