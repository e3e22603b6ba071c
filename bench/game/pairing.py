"""Players who meet the same deals and the same chance, so that luck cancels between them."""

import functools

from groundwork.labels import PAIRED
from strategies import Spec


class PairedSpec(Spec):
    @functools.cached_property
    def label(self) -> str:
        return Spec(self.strategy, self.settings).label + PAIRED


def paired(spec: Spec) -> Spec:
    return PairedSpec(spec.strategy, spec.settings)
