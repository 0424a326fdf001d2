"""Running a trained circuit as a device would: with gate noise, and from a number of shots."""

import hashlib

import numpy as np

from qhealth.models.estimator import Features, Floats
from qhealth.models.settings import Device
from qhealth.quantum.engine.simulator import Simulator
from qhealth.quantum.layer import QuantumLayer
from qhealth.quantum.noise import depolarizing_noise_model

_NOISE_SCALES = (1, 3, 5)


class SimulatedDevice:
    def __init__(self, layer: QuantumLayer, device: Device, seed: int) -> None:
        self._layer, self._key = layer, str(seed).encode()
        self._bits = np.random.PCG64()
        self._simulator = Simulator(
            layer.circuit,
            layer.input_params,
            layer.weight_params,
            noise=depolarizing_noise_model(device.noise) if device.noise else None,
            noise_scales=_NOISE_SCALES if device.noise and device.extrapolate else None,
            shots=device.shots,
            seed=np.random.Generator(self._bits),
        )

    def expectations(self, inputs: Floats, features: Features) -> Floats:
        """Each row's features seed its shots, so that a patient's risk is the same in any file and on any day."""
        angles = self._layer.weight.detach().numpy()
        if self._simulator.shots is None:
            return self._simulator.expectations(inputs, angles)
        values, state = np.empty((len(inputs), len(self._simulator.observables))), self._bits.state
        # Adding zero turns -0.0 into 0.0.
        for index, row in enumerate(features + np.float32(0)):
            digest = hashlib.blake2b(row.tobytes(), digest_size=16, key=self._key).digest()
            state["state"] = {"state": int.from_bytes(digest), "inc": 1}
            self._bits.state = state
            values[index] = self._simulator.expectations(inputs[index : index + 1], angles)
        return values
