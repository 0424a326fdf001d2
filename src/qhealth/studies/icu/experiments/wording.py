"""How the experiments' verdicts state a difference."""


def with_interval(value: float, low: float, high: float, unit: str = "") -> str:
    return f"{value:+.3f}{unit} (95% CI {low:+.3f} to {high:+.3f})"


def standing(model: str, rival: str, lead: float, low: float, high: float) -> str:
    """The verdict on the model's AUROC minus the rival's, from its 95% interval."""
    side = "above" if low > 0 else "below" if high < 0 else "not shown to differ from"
    return f"{model} is {side} {rival}: {with_interval(lead, low, high, ' AUROC')}."
