"""The enhancer that applies the network's estimate."""

import numpy as np
from pydantic import Field

from anechoic import Floats, Parameters, Samples, Training
from anechoic_plugins.neural import Neural
from anechoic_plugins.neural.network import Network

from ..clips import training_clips
from ..decoloration import Decoloration
from ..product_of_filters import ProductOfFilters, prior_of
from ..spectra import DECIBELS


class RefinedProductOfFilters(Decoloration, Neural):
    """PoF's estimate, corrected for noise and shrunk by how sure it is, by small networks."""

    name = "pof-refined"

    steps: int = Field(default=800, ge=1)
    """Training steps of each of three networks, on 32 examples. Training needs PyTorch."""

    def fit(self, training: Training) -> Parameters:
        self.check_trainable()
        from ..pof.inference import Optimiser
        from .learning import learn

        pof = training.fit(ProductOfFilters(bin_weight=1))
        optimiser = Optimiser(prior_of(pof))
        learnt = learn(training_clips(training), optimiser, steps=self.steps, seed=training.seed)
        return {"pof": pof, **learnt}

    def estimate(self, spectra: Samples, parameters: Parameters) -> Floats:
        from ..pof.inference import Optimiser
        from .evidence import evidence
        from .weighing import estimate

        deviations = evidence(spectra, Optimiser(prior_of(parameters["pof"]))) - parameters["usual"]
        networks = map(Network, parameters["networks"].values())
        return np.asarray(DECIBELS * estimate(networks, deviations, len(spectra)))
