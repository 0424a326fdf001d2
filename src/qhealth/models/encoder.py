"""HQML's encoder, pre-trained as one half of an autoencoder."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from qhealth.models.adam import Adam
from qhealth.models.estimator import Features
from qhealth.models.network import SavedModule, dense_layers
from qhealth.models.settings import EncoderSettings
from qhealth.models.training import check_finite, differentiate, reproducibly, run_epoch
from qhealth.progress import track
from qhealth.schema import Record


class EncoderArchitecture(Record):
    widths: tuple[int, ...]
    dropout: float


class Encoder(SavedModule):
    architecture_type = EncoderArchitecture

    def __init__(self, architecture: EncoderArchitecture) -> None:
        super().__init__(architecture)
        self.layers = dense_layers(architecture.widths, architecture.dropout, batch_norm=True)

    def forward(self, features: Tensor) -> Tensor:
        latents: Tensor = self.layers(features)
        return latents


def pretrain_encoder(
    train: Features, validation: Features, settings: EncoderSettings, seed: int
) -> tuple[Encoder, float]:
    """Return the encoder, and the share of the validation rows' variance that the autoencoder reconstructs."""
    widths = (train.shape[1], *settings.hidden, settings.latent)
    held_out = torch.tensor(validation)
    with reproducibly(seed):
        encoder = Encoder(EncoderArchitecture(widths=widths, dropout=settings.dropout))
        decoder = dense_layers(widths[:0:-1], settings.dropout, batch_norm=True)
        autoencoder = nn.Sequential(encoder, decoder, nn.Linear(widths[1], widths[0]))
        optimiser = Adam(autoencoder.parameters(), settings.learning_rate)
        set_gradients = partial(differentiate, lambda batch: mse_loss(autoencoder(batch), batch))
        for _ in track(range(settings.epochs), "Autoencoder, epoch", settings.epochs):
            run_epoch(set_gradients, [train], optimiser, settings.batch_size)
        with torch.no_grad():
            error = mse_loss(autoencoder.eval()(held_out), held_out)
    check_finite(float(error))
    return encoder, 1 - float(error / held_out.var(dim=0, correction=0).mean())
