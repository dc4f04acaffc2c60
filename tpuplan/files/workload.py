"""A workload file: the model whose step time ranks the shapes."""

from typing import Annotated

from pydantic import Field

from tpuplan.files.reading.document import Document
from tpuplan.files.reading.fields import Positive, Share, Spec, Text, format_field
from tpuplan.model import limits
from tpuplan.model.workload import Recommender, Transformer, Workload

Size = Annotated[int, Field(ge=1, le=10**12)]


class TransformerSpec(Spec):
    """A dense decoder, trained in bf16 with Adam."""

    layers: Size = Field(description="The number of layers.")
    d_model: Size = Field(description="The width of the residual stream.")
    d_ff: Size = Field(description="The width of the MLP.")
    heads: Size = Field(description="Attention heads. Tensor parallelism must divide them.")
    vocabulary: Size = Field(description="The number of distinct tokens.")
    sequence_length: Size = Field(description="Tokens in a sequence.")
    batch_sequences: Size = Field(description="Sequences in one step, over all chips.")
    gated_mlp: bool = Field(False, description="The MLP has three matrices, not two.")
    recompute: bool = Field(
        True, description="Keep only each layer's input, and recompute the rest."
    )


class RecommenderSpec(Spec):
    """Embedding tables sharded over all chips, and a dense model on each, in fp32."""

    embedding_parameters: Positive = Field(description="Weights in all the tables.")
    dense_parameters: Positive = Field(description="Weights in the dense model.")
    features: Size = Field(description="The pooled vectors that one example looks up.")
    embedding_width: Size = Field(description="The mean length of such a vector.")
    batch_examples: Size = Field(description="Examples in one step, over all chips.")


class WorkloadSpec(Spec):
    """A tpuplan workload. Give exactly one of transformer and recommender."""

    format: Text = format_field("workload")
    name: Text | None = Field(None, description="A name for the output.")
    transformer: TransformerSpec | None = Field(None, description="A transformer's sizes.")
    recommender: RecommenderSpec | None = Field(None, description="A recommender's sizes.")
    compute_efficiency: Share = Field(
        0.5, description="The share of peak FLOPS that a chip reaches."
    )
    slices: int = Field(
        1, ge=1, le=limits.GANG, description="A gang of so many slices, for a transformer."
    )
    dcn_gb_per_s_per_chip: Positive | None = Field(
        None, description="One-way data-centre network rate of a chip. Needed for a gang."
    )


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
    if not spec.compute_efficiency:
        document.report(("compute_efficiency",), "bad-value", "this must be above 0; try 0.5")
    document.raise_errors()
    if spec.transformer:
        model = Transformer(**spec.transformer.model_dump())
    elif spec.recommender:
        model = Recommender(**spec.recommender.model_dump())
    assert model is not None
    name = spec.name or "the workload"
    return Workload(name, model, spec.compute_efficiency, spec.slices, spec.dcn_gb_per_s_per_chip)
