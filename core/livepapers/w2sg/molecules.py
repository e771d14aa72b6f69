"""RDKit fingerprints and descriptors: an analogue of the paper's small molecular transformers."""

from collections.abc import Sequence

import numpy as np

from livepapers.errors import InputError
from livepapers.progress import Progress, silent
from livepapers.w2sg.features import Matrix
from livepapers.w2sg.pool import Pool

STRONG_NAME = "All RDKit descriptors"
FINGERPRINT_BITS = (16, 64, 256, 1024)
DESCRIPTOR_COUNTS = (4, 8, 16, 32, 64)


def describe(smiles: Sequence[str], progress: Progress = silent) -> Pool:
    try:
        from rdkit import Chem
        from rdkit.Chem import Descriptors, rdFingerprintGenerator, rdMolDescriptors
    except ImportError as error:
        raise InputError(
            'This example needs RDKit: pip install "livepapers[molecules]".'
        ) from error

    molecules = [Chem.MolFromSmiles(text) for text in smiles]
    rows = []
    for number, molecule in enumerate(molecules):
        progress(number / len(molecules), "Computing descriptors")
        rows.append(list(Descriptors.CalcMolDescriptors(molecule, missingVal=np.nan).values()))
    descriptors = _standardised(np.array(rows, dtype=float))
    found = {STRONG_NAME: descriptors}
    generators = {
        "Morgan": rdFingerprintGenerator.GetMorganGenerator,
        "Paths": rdFingerprintGenerator.GetRDKitFPGenerator,
        "Atom pairs": rdFingerprintGenerator.GetAtomPairGenerator,
        "Torsions": rdFingerprintGenerator.GetTopologicalTorsionGenerator,
    }
    for family, make in generators.items():
        for bits in FINGERPRINT_BITS:
            generator = make(fpSize=bits)
            prints = [generator.GetFingerprintAsNumPy(molecule) for molecule in molecules]
            found[f"{family}, {bits} bits"] = np.array(prints)
    keys = [list(rdMolDescriptors.GetMACCSKeysFingerprint(molecule)) for molecule in molecules]
    found["MACCS, 167 keys"] = np.array(keys)
    counts = np.array([rdMolDescriptors.MQNs_(molecule) for molecule in molecules], dtype=float)
    found["MQN, 42 counts"] = np.log1p(counts)
    order = np.random.default_rng(0).permutation(descriptors.shape[1])
    for count in DESCRIPTOR_COUNTS:
        found[f"Random subset, {count} descriptors"] = descriptors[:, order[:count]]
    return Pool(found, STRONG_NAME)


def _standardised(values: Matrix) -> Matrix:
    """Descriptors come in unrelated units, some spanning decades: compress, then z-score."""
    usable = np.isfinite(values).all(axis=0) & (np.ptp(values, axis=0) > 0)
    compressed = np.arcsinh(values[:, usable])
    return np.asarray((compressed - compressed.mean(axis=0)) / compressed.std(axis=0))
