"""The keys of a workload file."""

from typing import Annotated

from pydantic import Field

from tpuplan.model import limits
from tpuplan.model.workload import Workload
from tpuplan.reading.fields import Positive, Share, Spec, Text, format_field

Size = Annotated[int, Field(ge=1, le=10**12)]
Count = Annotated[int, Field(ge=0, le=10**12)]


class ExpertsSpec(Spec):
    """A mixture of experts, in place of a layer's MLP."""

    count: Size = Field(description="Routed experts in a layer.")
    per_token: Size = Field(description="The experts that each token is sent to.")
    d_ff: Size | None = Field(None, description="An expert's width. The default is the MLP's.")
    shared_d_ff: Count = Field(0, description="The total width of experts that every token meets.")
    dense_layers: Count = Field(0, description="Layers that keep a plain MLP.")


class LatentAttentionSpec(Spec):
    """Queries, keys and values made from narrow vectors, as in DeepSeek V3."""

    kv_rank: Size = Field(description="The width of the vector that makes keys and values.")
    rope_dim: Size = Field(description="The part of head_dim that carries position.")
    value_dim: Size = Field(description="The width of a head's value.")
    query_rank: Size | None = Field(None, description="The width of the vector that makes queries.")


class LocalAttentionSpec(Spec):
    """Layers that see only the latest tokens."""

    layers: Size = Field(description="How many layers do so.")
    window: Size = Field(description="The most tokens that they see.")
    chunked: bool = Field(False, description="The window is a fixed chunk, and does not slide.")


class TransformerSpec(Spec):
    """A causal decoder, trained with Adam."""

    layers: Size = Field(description="The number of layers.")
    d_model: Size = Field(description="The width of the residual stream.")
    d_ff: Size = Field(description="The width of the MLP.")
    heads: Size = Field(description="Attention heads. Tensor parallelism must divide them.")
    vocabulary: Size = Field(description="The number of distinct tokens.")
    sequence_length: Size = Field(description="Tokens in a sequence.")
    batch_sequences: Size = Field(description="Sequences in one step, over all chips.")
    gated_mlp: bool = Field(False, description="The MLP has three matrices, not two.")
    recompute: bool | None = Field(
        None,
        description="True keeps only each layer's input, and false keeps all. "
        "The default recomputes the least that fits.",
    )
    kv_heads: Size | None = Field(None, description="Key-value heads. The default is heads.")
    head_dim: Size | None = Field(
        None, description="The width of a head's query. The default is d_model / heads."
    )
    tied_embeddings: bool = Field(True, description="Input and output share one table.")
    experts: ExpertsSpec | None = Field(None, description="A mixture of experts.")
    latent_attention: LatentAttentionSpec | None = Field(None, description="Latent attention.")
    local_attention: LocalAttentionSpec | None = Field(None, description="Windowed layers.")
    global_head_dim: Size | None = Field(None, description="head_dim, in layers with no window.")
    global_kv_heads: Size | None = Field(None, description="kv_heads, in layers with no window.")
    other_parameters: Count = Field(0, description="Norms, biases and position tables.")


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
    compute_efficiency: Share | None = Field(
        None, description="The share of peak FLOPS that a chip reaches, in place of the fit."
    )
    slices: int = Field(
        1, ge=1, le=limits.GANG, description="A gang of so many slices, for a transformer."
    )
    dcn_gb_per_s_per_chip: Positive | None = Field(
        None, description="One-way data-centre network rate of a chip. Needed for a gang."
    )
    hop_latency_us: float = Field(
        Workload.hop_latency_us, ge=0, le=1e6, description="Microseconds to cross one link."
    )
