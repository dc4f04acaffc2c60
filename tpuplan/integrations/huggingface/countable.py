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
        if kind not in LAYER_TYPES:
            return "layer_types", f"it has layers of type {quoted(kind)}"
    if keys.is_known:
        return None
    for key, value in keys.data.items():
        if value and _OTHER_LAYERS.search(key):
            return (
                key,
                f"its family is unknown, and {quoted(key)} stands for other layers than Llama's",
            )
    is_like_llama = {"rms_norm_eps", "intermediate_size"} <= keys.data.keys()
    if keys.model_type and not (is_like_llama and keys.data.get("hidden_act") == "silu"):
        return "model_type", "its family is unknown, and it is not built like Llama"
    return None
