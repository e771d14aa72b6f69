import io
import re
from pathlib import Path

import gemmi
import numpy as np
import pandas as pd
import pytest

from livepapers import proteins
from livepapers.proteins import shipped
from tests.apptest import charts, open_lab, plain, run
from tests.loopback import standing_in
from tests.proteins import test_services as replies

STORED = Path(__file__).parent / "format1"


def answer(app):
    return plain(app.main.markdown[0])


def paste(text, **link):
    return open_lab("proteins", prot_source="paste", prot_sequence=text, **link)


def upload(app, key, name, content):
    field = next(field for field in app.file_uploader if field.key.startswith(key))
    return run(field.upload(name, content))


def test_every_example_opens_with_its_structure():
    app = open_lab("proteins")
    assert "labelled" in answer(app)
    assert len(shipped.EXAMPLES) >= 8
    for chain, name in shipped.EXAMPLES.items():
        run(app.selectbox(key="prot_example").set_value(chain))
        assert answer(app).startswith(f"In {name},")
        assert any(f"PDB {chain[:4]}" in plain(caption) for caption in app.caption)


def test_the_notebook_code_reproduces_the_page():
    app = open_lab("proteins", prot_order="mean", prot_region="5-60", prot_max_share=50)
    app.session_state["prot_share"] = True
    namespace = {}
    exec(next(code.value for code in run(app).code if code.language == "python"), namespace)
    shown = app.dataframe[0].value.head(20)
    assert namespace["ranked"].index[:20].tolist() == shown["latent"].tolist()
    assert namespace["track"].max() >= shown["maximum"][0] - 1e-3 > 0


@pytest.mark.parametrize("view", ["Protein", "Latent", "Probes", "Mutations", "Steering", "Claims"])
@pytest.mark.parametrize("text", ["M", "XXBZUO" * 3], ids=["one residue", "odd letters"])
def test_the_smallest_and_oddest_proteins_work_in_every_view(view, text):
    app = paste(text, prot_view=view)
    assert not app.error
    assert charts(app)


def test_bad_input_is_a_message_that_keeps_the_text_and_the_atlas():
    app = paste("ATGGCGTACGTTAGC")
    assert "looks like DNA" in plain(app.error[0])
    assert app.text_area[0].value == "ATGGCGTACGTTAGC"
    assert charts(paste("ATGGCGTACGTTAGC", prot_view="Latent"))
    assert "no latent 5,000" in plain(open_lab("proteins", prot_latent=5000).error[0])
    assert "holds G, not A" in plain(
        open_lab(
            "proteins", prot_view="Mutations", prot_example="2CE2_A", prot_mutations="A12V"
        ).error[0]
    )


def test_a_dead_latent_and_both_ends_of_steering_draw(atlas):
    rarest = atlas.latents["frequency"].idxmin()
    for view in ("Protein", "Latent", "Steering"):
        assert not open_lab("proteins", prot_view=view, prot_latent=rarest).error
    for strength in (0, 5):
        app = open_lab("proteins", prot_view="Steering", prot_strength=strength)
        assert any(f"at {strength} times its maximum" in plain(text) for text in app.markdown)
    for probe in ("location", "temperature", "secondary"):
        assert len(charts(open_lab("proteins", prot_view="Probes", prot_probe=probe))) >= 3


def test_an_uploaded_sae_shows_its_fit_and_opens_with_its_atlas():
    app = open_lab("proteins", prot_sae="file", prot_view="Latent")
    upload(app, "prot_atlas_upload", "mine.atlas", (STORED / "proteins.atlas").read_bytes())
    assert "built with another autoencoder" in plain(app.warning[0])
    upload(app, "prot_sae_upload", "mine.safetensors", (STORED / "sae.safetensors").read_bytes())
    assert app.metric[0].label == "Explained variance"
    assert charts(app)
    run(app.number_input(key="prot_layer").set_value(5))
    assert "poor fit" in plain(app.warning[0])
    run(app.button(key="prot_atlas_upload_remove").click())
    assert "needs an atlas" in plain(app.info[0])
    for view in ("Protein", "Probes", "Mutations", "Steering", "Your data", "Claims"):
        app.session_state["prot_view"] = view
        assert not run(app).error


def test_services_are_asked_only_after_a_click(tmp_path):
    with standing_in(tmp_path) as remote:
        features = [
            replies.uniprot_feature("Signal", 1, 4),
            replies.uniprot_feature("Active site", 7, 7),
        ]
        replies.serve_uniprot(remote, replies.uniprot_record(features=features))
        replies.serve_alphafold(remote)
        replies.serve_pdb(remote, "1ABC", {"A": replies.SEQUENCE, "B": "MKWWHHLLEE"}, unresolved=2)
        replies.serve_fold(remote)
        app = open_lab("proteins", prot_source="database", prot_accession="p12345")
        folding = paste(replies.SEQUENCE)
        assert not remote.requests

        run(app.button(key="prot_fetch_start").click())
        assert "Test protein (P12345)" in answer(app)
        assert "Active site" in charts(app)[1]
        assert any("AlphaFold" in plain(caption) for caption in app.caption)
        run(
            run(app.text_input(key="prot_accession").set_value("1abc"))
            .button(key="prot_fetch_start")
            .click()
        )
        assert "1ABC, chain B" in answer(run(app.selectbox(key="prot_record").set_value(1)))
        run(
            run(app.text_input(key="prot_accession").set_value("Q99999"))
            .button(key="prot_fetch_start")
            .click()
        )
        assert "Q99999" in plain(app.sidebar.error[0])

        run(folding.button(key="prot_fold_start").click())
        assert any("Predicted by ESMFold" in plain(caption) for caption in folding.caption)


def test_the_template_can_be_uploaded_and_fitted(visitor):
    page = visitor.open("/proteins?prot_view=Your+data")
    visitor.upload("prot_labelled", "mine.csv", visitor.download("prot_probe_template"))
    page.get_by_role("button", name="Fit the probe").click()
    page.get_by_text("How good the probe is").wait_for()
    scores = pd.read_csv(io.BytesIO(visitor.download("prot_own_scores_csv"))).set_index("features")[
        "score"
    ]
    assert scores["SAE latents"] > scores["Majority class"]


def coloured_structure(visitor):
    visitor.page.wait_for_selector(".structure[data-colours] canvas")
    return int(visitor.page.locator(".structure").get_attribute("data-colours"))


def test_a_click_selects_a_latent_and_leads_to_the_atlas_and_back(visitor, atlas):
    page = visitor.open("/proteins")
    assert coloured_structure(visitor) > 1
    first = visitor.answer()
    dot = page.locator(".st-key-prot_heat .scatterlayer .point").nth(2).bounding_box()
    page.mouse.click(dot["x"] + 6, dot["y"] + 6, delay=100)
    page.wait_for_url("**prot_latent=*")
    visitor.settle()
    assert visitor.answer() != first
    latent = int(page.locator(".st-key-prot_latent input").input_value())

    track = shipped.example_activations("1PQ7_A").toarray()[:, latent]
    residues = gemmi.read_pdb_string(visitor.download("prot_pdb").decode())[0][0]
    assert [residue[0].b_iso for residue in residues] == pytest.approx(track, abs=0.011)
    assert page.locator(".letters span[style]").count() == np.count_nonzero(track)

    visitor.click("Evidence")
    page.get_by_role("heading", name=f"{latent} ·").wait_for()
    best = atlas.examples(latent)[0]
    visitor.click(best.id)
    page.get_by_text(f"In {best.id}, latent {latent}").wait_for()


def test_two_visitors_get_their_own_protein_and_hostile_names_stay_text(new_visitor, lens, atlas):
    hostile = "=<img/src=http://127.0.0.1:9/a>![b](http://127.0.0.1:9/b)**c**"
    first, second = new_visitor(), new_visitor()
    sequences = {first: atlas.sequence("1M40_A"), second: atlas.sequence("2POR_A")[::-1]}
    first.open("/proteins?prot_source=A+file")
    second.open("/proteins?prot_source=A+pasted+sequence")
    second.page.locator("textarea").fill(sequences[second].lower())
    second.page.locator("textarea").press("Control+Enter")
    first.upload(
        "prot_upload", "**x**.fasta", f">{hostile}\n{sequences[first]}\n>b\nMKV".encode("utf-16")
    )
    for one, sequence in sequences.items():
        one.page.get_by_text("Where the leading latents fire").wait_for()
        table = pd.read_csv(io.BytesIO(one.download("prot_activations")))
        assert "".join(table.groupby("position")["residue"].first()) == sequence
        expected = lens.activations(sequence)[table["position"] - 1, table["latent"]]
        assert np.quantile(np.abs(table["activation"] - expected), 0.999) < 1e-3
    assert hostile in first.answer()
    assert coloured_structure(first) > 1
    third = new_visitor()
    third.open(second.page.url).get_by_text("Where the leading latents fire").wait_for()
    assert third.answer() == second.answer()


def test_heat_map_cells_table_rows_and_the_map_select_latents_and_figures_download(visitor, atlas):
    ranked = proteins.rank_latents(shipped.example_activations("1PQ7_A"), atlas).index
    page = visitor.open("/proteins")

    def click(selector, across, down):
        target = page.locator(selector).first
        target.scroll_into_view_if_needed()
        box = target.bounding_box()
        page.mouse.move(box["x"] + across(box) - 2, box["y"] + down(box))
        page.wait_for_timeout(300)
        page.mouse.click(box["x"] + across(box), box["y"] + down(box), delay=100)

    with page.expect_download() as started:
        page.locator(".st-key-prot_heat .modebar-btn").nth(1).click()
    assert "Position in the sequence" in started.value.path().read_text()
    assert started.value.suggested_filename == "where-the-leading-latents-fire.svg"

    click(".st-key-prot_heat .nsewdrag", lambda b: b["width"] / 2, lambda b: b["height"] * 3.5 / 15)
    page.wait_for_url(f"**prot_latent={ranked[3]}")
    visitor.settle()
    click("[class*=st-key-prot_ranked] canvas", lambda b: 150, lambda b: 35 * 2.5)
    page.wait_for_url(f"**prot_latent={ranked[1]}")

    visitor.open("/proteins?prot_view=Latent&prot_map=true")
    click(
        ".st-key-prot_latent_map .scatterlayer .trace:last-child .point", lambda b: 3, lambda b: 3
    )
    page.wait_for_url("**prot_latent=*")


def test_an_uploaded_structure_offers_its_chains_in_3d(visitor, atlas):
    first, second = (atlas.chain(name).to_pdb() for name in ("1G6X_A", "1THX_A"))
    content = (
        first.removesuffix("\n").rpartition("\n")[0]
        + "\n"
        + re.sub(r"(?m)^(ATOM.{17})A", r"\1B", second)
    )
    page = visitor.open("/proteins?prot_source=A+file")
    visitor.upload("prot_upload", "two.pdb", content.encode())
    page.get_by_text("In two.pdb, chain A").wait_for()
    visitor.choose("prot_record", "chain B").get_by_text("Thioredoxin (PF00085)").first.wait_for()
    assert coloured_structure(visitor) > 1
