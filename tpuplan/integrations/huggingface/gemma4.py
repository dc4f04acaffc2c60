"""What Gemma 4 adds to a plain decoder: wider global heads, shared keys and per-layer inputs."""

from dataclasses import replace

from tpuplan.integrations.huggingface.keys import Keys
from tpuplan.model.workload import Transformer


def as_gemma4(keys: Keys, model: Transformer) -> Transformer:
    keys_are_values = keys.flag("attention_k_eq_v", False)  # in the global layers alone
    dim, kv_heads = keys.required("global_head_dim"), model.kv_heads or model.heads
    global_kv = keys.optional("num_global_key_value_heads") if keys_are_values else None
    its_own = next(iter(keys.mapping("per_layer_config").values()), None)
    if isinstance(its_own, dict):  # as newer libraries save those two
        its = Keys(keys.file, its_own)
        dim, global_kv = its.optional("head_dim") or dim, its.optional("num_key_value_heads")
    model = replace(model, global_head_dim=dim, global_kv_heads=global_kv)

    # The last layers have no keys or values of their own.
    sharing = min(keys.count("num_kv_shared_layers"), model.layers)
    every, kinds = keys.family.global_every, keys.items("layer_types")
    global_in_all = model.layers - (model.local_attention.layers if model.local_attention else 0)
    if kinds:
        global_sharing = kinds[model.layers - sharing : model.layers].count("full_attention")
    else:
        global_sharing = model.layers // every - (model.layers - sharing) // every
    global_missing = 2 * global_sharing + keys_are_values * (global_in_all - global_sharing)
    missing = global_missing * (global_kv or kv_heads) * dim
    missing += 2 * (sharing - global_sharing) * kv_heads * (model.head_dim or 0)

    wider = 3 * sharing * model.d_ff * keys.flag("use_double_wide_mlp", False)
    inputs = model.layers * keys.count("hidden_size_per_layer_input")
    table = inputs * keys.required("vocab_size_per_layer_input")
    return replace(
        model,
        other_parameters=model.other_parameters + table,
        fewer_kv_parameters=missing * model.d_model,
        more_mlp_parameters=(wider + 3 * inputs) * model.d_model,
    )
