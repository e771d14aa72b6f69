"""Where latents sit relative to each other, by the cosine of their decoder directions."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from torch.nn import functional

from livepapers.proteins.sae import Sae

NEIGHBOURS = 8


def describe_geometry(sae: Sae) -> pd.DataFrame:
    """Each latent's nearest latents with their cosines, and its place on a t-SNE map."""
    directions = functional.normalize(sae.decoder, dim=1)  # published rows are not unit length
    nearest, cosines = [], []
    for start in range(0, sae.latents, 512):
        similarity = directions[start : start + 512] @ directions.T
        similarity.diagonal(start).fill_(-2)
        values, indices = similarity.topk(min(NEIGHBOURS, sae.latents - 1))
        nearest += list(indices.int().numpy())
        cosines += list(values.numpy().round(3))
    points = directions.numpy()
    start_at = PCA(2, svd_solver="covariance_eigh").fit_transform(points)
    layout = TSNE(
        perplexity=min(15, sae.latents - 1),
        init=start_at * 1e-3,
        max_iter=500,
        angle=0.8,
        random_state=0,
    )
    x, y = layout.fit_transform(points).astype(np.float32).round(2).T
    return pd.DataFrame({"nearest": nearest, "cosines": cosines, "x": x, "y": y})
