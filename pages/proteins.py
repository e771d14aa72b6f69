"""The protein lab."""

from pages._lab import run_lab
from pages.proteins_views import (
    claims,
    latent,
    method,
    mutations,
    probes,
    protein,
    sharing,
    steering,
    study,
    your_data,
)

run_lab(
    "proteins",
    controls=study.sidebar,
    answer=study.answer,
    views={
        "Protein": protein.show,
        "Latent": latent.show,
        "Probes": probes.show,
        "Mutations": mutations.show,
        "Steering": steering.show,
        "Your data": your_data.show,
        "Claims": claims.show,
        "Method": method.show,
    },
    tour=sharing.TOUR,
    report=sharing.report,
    notebook=sharing.notebook,
    unlinked=sharing.unlinked,
)
