"""TabM (Gorishniy et al. 2025), from its authors' library: an ensemble of MLPs that share most of their weights."""

from rtdl_num_embeddings import LinearReLUEmbeddings
from tabm import TabM
from torch import Tensor

from qhealth.models.committee import Committee, train_committee
from qhealth.models.estimator import Rows, Stop
from qhealth.models.network import Dropout
from qhealth.models.rich_settings import TabmSettings
from qhealth.models.training import reproducibly
from qhealth.schema import Record


class TabmArchitecture(Record):
    features: int
    members: int
    hidden: int
    blocks: int
    embedding: int
    input_dropout: float
    dropout: float


class Tabm(Committee):
    kind = "tabm"
    architecture_type = TabmArchitecture

    def __init__(self, architecture: TabmArchitecture) -> None:
        super().__init__(architecture)
        width, embedding = architecture.features, architecture.embedding
        self.input_dropout = Dropout(architecture.input_dropout)
        # Not `TabM.make`: its defaults may change, and a saved folder must not.
        self.layers = TabM(
            n_num_features=width,
            num_embeddings=LinearReLUEmbeddings(width, embedding) if embedding else None,
            d_out=1,
            k=architecture.members,
            n_blocks=architecture.blocks,
            d_block=architecture.hidden,
            dropout=architecture.dropout,
            activation="ReLU",
            arch_type="tabm-mini",
            start_scaling_init="normal" if embedding else "random-signs",
        )

    def votes(self, features: Tensor) -> Tensor:
        votes: Tensor = self.layers(self.input_dropout(features))
        return votes[..., 0]


def fit_tabm(train: Rows, stop: Stop, settings: TabmSettings, seed: int) -> Tabm:
    shape = settings.model_dump(include=set(TabmArchitecture.model_fields))
    with reproducibly(seed):
        network = Tabm(TabmArchitecture(features=train.features.shape[1], **shape))
        train_committee(network, train, stop, settings)
    return network
