"""Give every entrant the recall of --recall, so that what the report says of all is true."""

from collections.abc import Mapping

from groundwork.messages import Option
from strategies import Spec, StrategyError
from strategies.strategy import canonical_name


def with_recall(spec: Spec, recall: Mapping[str, float]) -> Spec:
    if "slip" in recall and "slip" in map(canonical_name, spec.strategy.params):
        raise StrategyError(
            f"The tournament sets slip, and {spec.strategy.name} would take that for a parameter "
            "of its own. Give the parameter another name."
        )
    for key in spec.settings.keys() & recall.keys():
        if spec.settings[key] != recall[key]:
            raise StrategyError(
                f"{spec.label} sets {key}, and "
                + Option("recall")
                + " sets it for all. Leave one of them out."
            )
    return Spec(spec.strategy, {**spec.settings, **recall})
