"""`bayes`, which has a form for each family."""

import pkgutil
from typing import Any

from norm_agents.policy import Policy, Seating

_FORMS = {"network": "network.bayes:NetworkBayes", "grid": "grid.bayes:GridBayes"}


class Bayes(Policy[Any]):
    """Infers its partner's character, and plans against it. It knows only the training kinds."""

    @classmethod
    def seated(cls, seating: Seating, /, **params: Any) -> Policy[Any]:
        return pkgutil.resolve_name(f"norm_agents.{_FORMS[seating.env.family]}").seated(seating)
