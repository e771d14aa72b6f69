"""Damaged files and mismatched arguments in the protein library get a message, not a traceback."""

import io
import json
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.torch
import torch

from livepapers import InputError, proteins
from livepapers.progress import silent
from livepapers.proteins.checkpoints import read_checkpoint
from livepapers.proteins.mutations import apply_mutations
from livepapers.proteins.structures import chain_from_backbone
from livepapers.proteins.workfolder import cache_states, claim_folder

ATLAS = next((Path(__file__).parent / "proteins" / "format1").glob("*.atlas"))


def test_a_stop_is_not_a_substitution():
    with pytest.raises(InputError, match="early stop"):
        apply_mutations("MKVLH", "H5Ter")


def test_a_variant_may_be_numbered_at_the_ends_of_its_lines():
    assert apply_mutations("MKVLHWEDRSAP", "MKVLHWEDRS 10\nAQ 12") == "MKVLHWEDRSAQ"


@pytest.mark.parametrize("about", [[], {"k": "8"}, {"model": 5}, {"layer": None}])
def test_a_checkpoint_with_garbled_metadata_is_refused(about):
    shapes = {"w_enc": (320, 4), "w_dec": (4, 320), "b_enc": (4,), "b_pre": (320,)}
    tensors = {key: torch.ones(shape) for key, shape in shapes.items()}
    content = safetensors.torch.save(tensors, {"livepapers": json.dumps(about)})
    with pytest.raises(InputError, match="damaged"):
        read_checkpoint(content, "sae_l1.safetensors")


def test_a_state_dict_that_is_no_dictionary_is_refused():
    torch.save({"state_dict": [1]}, buffer := io.BytesIO())
    with pytest.raises(InputError, match="no tensors"):
        read_checkpoint(buffer.getvalue(), "sae.pt")


def test_an_atlas_that_does_not_name_its_sae_is_refused():
    with zipfile.ZipFile(ATLAS) as whole, zipfile.ZipFile(buffer := io.BytesIO(), "w") as cut:
        for name in whole.namelist():
            cut.writestr(name, '{"format": 1}' if name == "atlas.json" else whole.read(name))
    with pytest.raises(InputError, match="damaged"):
        proteins.load_atlas(buffer.getvalue())


def test_ranking_refuses_the_atlas_of_another_sae():
    atlas = proteins.load_atlas(ATLAS)
    with pytest.raises(InputError, match="SAE that it was built with"):
        proteins.rank_latents(np.ones((3, len(atlas.latents) + 1), np.float32), atlas)


def test_b_factors_need_one_value_a_residue():
    with pytest.raises(InputError, match="one a residue"):
        chain_from_backbone("A", "MK", np.zeros((2, 4, 3))).to_pdb(np.ones(3))


@pytest.mark.parametrize("damaged", ["states.npy", "states.json"])
def test_damaged_states_are_computed_again(damaged, tmp_path):
    model = SimpleNamespace(
        width=2, hidden=lambda texts, layer: [torch.ones(len(text), 2) for text in texts]
    )
    cache_states(["MK", "VLH"], model, 1, tmp_path, silent, raw=True)
    (tmp_path / damaged).write_bytes((tmp_path / damaged).read_bytes()[:-4])
    states = cache_states(["MK", "VLH"], model, 1, tmp_path, silent, raw=True)
    assert states.tolist() == [[1, 1]] * 5


def test_a_damaged_work_folder_is_named(tmp_path):
    (tmp_path / "recipe.json").write_text("{")
    with pytest.raises(InputError, match=r"recipe\.json is damaged"):
        claim_folder(tmp_path, {})
