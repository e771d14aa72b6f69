"""Names of the ESM-2 models and of the SAEs that others have published for them."""

MODELS_BY_WIDTH = {
    320: "facebook/esm2_t6_8M_UR50D",
    480: "facebook/esm2_t12_35M_UR50D",
    640: "facebook/esm2_t30_150M_UR50D",
    1280: "facebook/esm2_t33_650M_UR50D",
    2560: "facebook/esm2_t36_3B_UR50D",
    5120: "facebook/esm2_t48_15B_UR50D",
}
SHIPPED_MODEL = MODELS_BY_WIDTH[320]

_INTERPROT = "liambai/InterProt-ESM2-SAEs/esm2_plm1280_l{}_sae4096{}.safetensors"
_INTERPLM = "Elana/InterPLM-esm2-{}/layer_{}/ae_normalized.pt"
PUBLISHED_SAES = {
    _INTERPROT.format(24, "_100k"): "InterProt 650M, layer 24 (their viewer's)",
    **{_INTERPROT.format(n, ""): f"InterProt 650M, layer {n}" for n in (*range(4, 33, 4), 33)},
    **{_INTERPLM.format("8m", n): f"InterPLM 8M, layer {n}" for n in range(1, 7)},
    **{_INTERPLM.format("650m", n): f"InterPLM 650M, layer {n}" for n in (1, 9, 18, 24, 30, 33)},
}
