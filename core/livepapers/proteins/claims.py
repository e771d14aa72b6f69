"""The paper's claims, measured on an atlas and on the shipped SAE's card."""

import pandas as pd

from livepapers.claims import Claim
from livepapers.proteins import shipped
from livepapers.proteins.atlas.store import MATCH, SPECIFIC_F1, Atlas
from livepapers.proteins.probes import Probe

CLOSE_ENOUGH = 0.03  # our reading of "about equal"


def atlas_claims(atlas: Atlas) -> list[Claim]:
    latents = atlas.latents
    matched = latents[latents["grade"] == MATCH]
    specific = matched[matched["kind"] == "family"]
    generic = matched[(matched["kind"] != "family") & (matched["protein_share"] > 0.5)]
    families = atlas.about["concepts"]["family"]
    shares = latents["pattern"].value_counts(normalize=True)
    local, broad = (
        shares.reindex(names).sum()
        for names in (["point", "periodic", "short motif"], ["medium motif", "long motif", "whole"])
    )
    explained = (latents["grade"] != "").mean()
    return [
        Claim(
            "An SAE finds both generic features and features specific to one protein family.",
            f"{len(generic):,} latents match a concept and fire in over half of all proteins. "
            f"{len(specific):,} predict a family with a held-out F1 above {SPECIFIC_F1}; they "
            f"cover {specific['label'].nunique():,} of the {families:,} families with enough "
            "members to test.",
            bool(len(generic) and len(specific)) if families else None,
        ),
        Claim(
            "Latents fire in distinct patterns, from single residues to whole domains.",
            ", ".join(f"{name} {share:.1%}" for name, share in shares.items()).capitalize() + ".",
            bool(local > 0 and broad > 0),
        ),
        Claim(
            "About 80% of latents are interpretable, as judged by human raters on ESM-2 650M.",
            "We have no raters. Our automatic tests, which know few concepts, label "
            f"{explained:.0%} of these latents.",
            None,
        ),
    ]


def neuron_comparison() -> pd.DataFrame:
    """Held-out F1 of the best SAE latent and of the best raw neuron, one row a concept."""
    return pd.DataFrame(shipped.card()["concepts"])


def neuron_claims() -> list[Claim]:
    claims = []
    for kind, rows in neuron_comparison().groupby("kind", sort=False):
        sae, neuron = rows["sae"].median(), rows["neuron"].median()
        wins = int((rows["sae"] > rows["neuron"]).sum())
        claims.append(
            Claim(
                f"A single latent tracks a concept better than a single neuron: {kind}.",
                f"Median held-out F1 {sae:.2f} for latents and {neuron:.2f} for neurons. "
                f"The latent is ahead on {wins} of {len(rows)} concepts.",
                bool(sae > neuron and wins > len(rows) / 2),
            )
        )
    return claims


def probe_claim(probe: Probe) -> Claim:
    sae, raw = probe.scores["score"].iloc[:2]
    return Claim(
        f"A probe on latents does about as well as one on raw ESM-2: {probe.title.lower()}.",
        f"{probe.metric} {sae:.3f} against {raw:.3f}. We count a shortfall of up to "
        f"{CLOSE_ENOUGH} as equal.",
        bool(sae >= raw - CLOSE_ENOUGH),
    )
