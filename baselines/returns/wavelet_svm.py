"""A series as its mean wavelet magnitude at each scale, classified by a quadratic kernel."""

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from radarbench import Spec
from radarbench.contract import Array
from radarbench.dsp.views import series_shape
from radarbench.dsp.wavelets import scales_for, scalogram

from ..classical.adapters import OnRealView

SCALES = 32


class WaveletSvm(OnRealView):
    def __init__(self, spec: Spec):
        # Without its constant term the kernel could not tell a standardised feature from its negative.
        machine = SVC(
            kernel="poly", degree=2, gamma=0.1, C=1.0, coef0=1.0, class_weight=None if spec.balance else "balanced"
        )
        super().__init__(make_pipeline(StandardScaler(), machine), spec)
        self.scales = scales_for(series_shape(spec, "wavelet-svm")[1], SCALES)

    def describe(self, view: Array) -> Array:
        return np.asarray(scalogram(view.reshape(-1, view.shape[-1]), self.scales).mean(-1))
