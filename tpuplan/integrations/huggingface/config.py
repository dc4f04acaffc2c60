"""A config.json to a transformer."""

import re

from tpuplan.integrations.huggingface.countable import INDEXER, check_countable, nearest_family
from tpuplan.integrations.huggingface.gemma4 import as_gemma4
from tpuplan.integrations.huggingface.keys import Keys
from tpuplan.integrations.huggingface.layers import (
    experts_of,
    latent_attention_of,
    local_attention_of,
)
from tpuplan.model.workload import Transformer, Workload
from tpuplan.reading.json_file import JsonFile
from tpuplan.text.words import quoted

_ITS_KEY = re.compile(r'"(model_type|architectures|hidden_size|n_embd|text_config)"\s*:')
_OUR_FORMAT = re.compile(r'"format"\s*:\s*"tpuplan')


def is_config(text: str) -> bool:
    return (
        text.lstrip().startswith(("{", "//"))
        and bool(_ITS_KEY.search(text))
        and not _OUR_FORMAT.search(text)
    )


def read_config(file: JsonFile, sequence_length: int = 1, batch_sequences: int = 1) -> Workload:
    """Raises if the file has any error. A config holds no batch, so the caller gives one."""
    keys = Keys(file, file.data)
    check_countable(keys)
    family = keys.family
    layers = keys.required("num_hidden_layers", "n_layer", "num_layers")
    width = keys.required("hidden_size", "n_embd", "n_embed")
    heads = keys.required("num_attention_heads", "n_head")
    experts, latent = experts_of(keys, layers), latent_attention_of(keys)
    if latent:
        kv_heads, head_dim = heads, keys.required("qk_nope_head_dim") + latent.rope_dim
    else:
        one_for_all = keys.flag("multi_query", bool(family.defaults.get("multi_query")))
        kv_heads = 1 if one_for_all else keys.optional("num_key_value_heads") or heads
        head_dim = keys.optional("head_dim") or max(1, width // heads)
    if heads % kv_heads and not file.problems:
        message = f"{kv_heads:,} key-value heads do not divide the {heads:,} heads; mend one"
        keys.report("num_key_value_heads", "conflict", message)
    d_ff = keys.optional("intermediate_size_mlp", "n_inner")
    if family.gated and not (experts and not experts.dense_layers):
        d_ff = d_ff or keys.required("intermediate_size")
    positions = (
        keys.required("n_positions", "max_position_embeddings") if family.learned_positions else 0
    )
    model = Transformer(
        layers,
        width,
        d_ff or keys.optional("intermediate_size") or 4 * width,
        heads,
        keys.required("vocab_size"),
        sequence_length,
        batch_sequences,
        gated_mlp=family.gated,
        kv_heads=kv_heads,
        head_dim=head_dim,
        tied_embeddings=keys.flag("tie_word_embeddings", family.tied),
        experts=experts,
        latent_attention=latent,
        local_attention=local_attention_of(keys, layers),
        other_parameters=(2 * layers + 1 + positions) * width,  # two norms a layer, and a last
    )
    if "global_head_dim" in family.defaults and not file.problems:
        model = as_gemma4(keys, model)
    notes = _notes(keys)
    file.raise_errors()
    return Workload(keys.model_type[:60] or "the model", model, notes=notes)


def _notes(keys: Keys) -> tuple[str, ...]:
    notes = []
    if not keys.is_known:
        cause = f"{quoted(keys.model_type)} is no family that tpuplan knows"
        cause = cause if keys.model_type else "The config has no `model_type`"
        notes.append(
            f"{cause}, so it is counted as a {nearest_family(keys)}. Check the parameters."
        )
    if keys.is_nested or "vision_config" in keys.data:
        notes.append("Only the language model is counted, and no vision or audio encoder.")
    if keys.count("num_nextn_predict_layers"):
        notes.append("The layers for multi-token prediction are left out.")
    if any(map(INDEXER.fullmatch, keys.data)):
        notes.append("The indexer of sparse attention is left out, and every key is attended to.")
    return tuple(notes)
