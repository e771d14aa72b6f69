"""What the lab needs from the network: the model under the shipped SAE."""

from livepapers import hub
from livepapers.progress import Progress
from livepapers.proteins.published import SHIPPED_MODEL


def prefetch(progress: Progress) -> None:
    hub.fetch_model(SHIPPED_MODEL, progress)
