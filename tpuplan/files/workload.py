"""The model whose step time ranks the shapes: a workload file, or a Hugging Face config.json."""

from dataclasses import replace
from pathlib import Path

from tpuplan.files.workload_spec import TransformerSpec, WorkloadSpec
from tpuplan.integrations.huggingface.config import is_config, read_config
from tpuplan.model.problem import refusal
from tpuplan.model.workload import (
    Experts,
    LatentAttention,
    LocalAttention,
    Recommender,
    Remat,
    Transformer,
    Workload,
)
from tpuplan.reading.document import Document, open_document
from tpuplan.reading.encoding import read_text
from tpuplan.reading.json_file import JsonFile

_REMAT = {None: Remat.AUTO, True: Remat.FULL, False: Remat.NONE}


def load_workload(path: Path, sequence_length: int | None, batch_sequences: int | None) -> Workload:
    """The two sizes, where they are given, take the place of a transformer's own."""
    text = read_text(path)
    if is_config(text):
        workload = read_config(JsonFile(path, text))
        sizes = {"--sequence-length N": sequence_length, "--batch-sequences N": batch_sequences}
        if missing := [flag for flag, size in sizes.items() if size is None]:
            cause = "a Hugging Face config does not say how the model is trained"
            raise refusal("usage", f"{cause}; add {' and '.join(missing)}")
    else:
        workload = read_workload(open_document(path, "workload", text))
    if not isinstance(model := workload.model, Transformer):
        return workload
    model = replace(
        model,
        sequence_length=sequence_length or model.sequence_length,
        batch_sequences=batch_sequences or model.batch_sequences,
    )
    return replace(workload, model=model)


def read_workload(document: Document) -> Workload:
    """Raises if the document has any error."""
    spec = document.parse(WorkloadSpec)
    model: Transformer | Recommender | None = None
    if bool(spec.transformer) == bool(spec.recommender) and not document.faulty:
        document.report((), "missing-key", "give exactly one of `transformer` and `recommender`")
    if spec.slices > 1 and spec.recommender:
        document.report(
            ("slices",), "conflict", "a recommender is modelled on one slice; drop `slices`"
        )
    elif spec.slices > 1 and not spec.dcn_gb_per_s_per_chip:
        message = "a gang needs `dcn_gb_per_s_per_chip`; give your network's rate"
        document.report(("dcn_gb_per_s_per_chip",), "missing-key", message)
    if spec.compute_efficiency == 0:
        document.report(("compute_efficiency",), "bad-value", "this must be above 0; try 0.5")
    if spec.transformer and not document.has_fault_in(("transformer",)):
        _check_sizes(document, spec.transformer)
    document.raise_errors()
    if spec.transformer:
        model = _transformer(spec.transformer)
    elif spec.recommender:
        model = Recommender(**spec.recommender.model_dump())
    assert model is not None
    name = spec.name or "the workload"
    return Workload(
        name,
        model,
        spec.compute_efficiency,
        spec.slices,
        spec.dcn_gb_per_s_per_chip,
        spec.hop_latency_us,
        remat=_REMAT[spec.transformer.recompute if spec.transformer else None],
    )


def _transformer(spec: TransformerSpec) -> Transformer:
    sizes = spec.model_dump(exclude={"recompute"})
    if spec.experts:
        sizes["experts"] = Experts(**sizes["experts"] | {"d_ff": spec.experts.d_ff or spec.d_ff})
    if spec.latent_attention:
        sizes["latent_attention"] = LatentAttention(**sizes["latent_attention"])
    if spec.local_attention:
        sizes["local_attention"] = LocalAttention(**sizes["local_attention"])
    return Transformer(**sizes)


def _check_sizes(document: Document, spec: TransformerSpec) -> None:
    def conflict(message: str, *path: str) -> None:
        document.report(("transformer", *path), "conflict", message)

    if spec.kv_heads and spec.heads % spec.kv_heads:
        conflict(f"this must divide the {spec.heads:,} heads", "kv_heads")
    if experts := spec.experts:
        if experts.per_token > experts.count:
            conflict(f"there are only {experts.count:,} experts; lower it", "experts", "per_token")
        if experts.dense_layers >= spec.layers:
            message = f"this leaves none of the {spec.layers:,} layers with experts; lower it"
            conflict(message, "experts", "dense_layers")
    if spec.local_attention and spec.local_attention.layers > spec.layers:
        conflict(f"there are only {spec.layers:,} layers; lower it", "local_attention", "layers")
    if latent := spec.latent_attention:
        if (spec.head_dim or 0) <= latent.rope_dim:
            message = "this is a part of `head_dim`; give a `head_dim` that is larger"
            conflict(message, "latent_attention", "rope_dim")
        if spec.kv_heads not in (None, spec.heads):
            conflict("with latent attention each head has its own keys; drop this", "kv_heads")
