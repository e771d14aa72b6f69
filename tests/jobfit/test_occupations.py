import pytest
from scipy.stats import spearmanr

from livepapers import InputError, jobfit
from livepapers.jobfit import comparison, occupations, prefetch
from livepapers.jobfit.figures.team import link_table
from livepapers.tables import read_table
from tests.jobfit.reference import REFERENCE
from tests.jobfit.releases import LAWYERS, NO_TASKS, ROOFERS, UNRATED, tables, zipped


def test_every_shipped_occupation_opens_as_a_sketch():
    roles = [occupations.sketch(code, 0.3) for code in occupations.shipped_titles()]
    assert len(roles) == 923
    assert all(role.sketch and {skill.level for skill in role.skills} == {0.3} for role in roles)


def test_occupations_are_found_by_title_code_or_task():
    assert (
        jobfit.occupation("  lawyers ")
        == jobfit.occupation("23-1011")
        == jobfit.occupation(LAWYERS)
    )
    assert occupations.search("23-1011") == {LAWYERS: ""}
    assert "shingles" in occupations.search("ROOFS shingles")[ROOFERS]
    assert occupations.search("(unbalanced [") == {}


@pytest.mark.parametrize("excel", [False, True], ids=["text", "excel"])
@pytest.mark.parametrize("later", [False, True], ids=["before 30.3", "from 30.3"])
def test_each_layout_gives_the_jobs_that_the_rules_describe(later, excel):
    release = jobfit.read_release(zipped(tables(later), excel, "31.0"))
    assert (release.version, list(release.roles)) == ("31.0", [LAWYERS, ROOFERS])
    assert "2 of 4 occupations are full jobs; 1 list no tasks and 1 have no" in release.notices[0]
    lawyers, roofers = release.roles.values()
    assert [skill.weight for skill in lawyers.skills] == [1, 0.75, 0.5, 0.5, 0.5, 0.5]
    assert [skill.decision_share for skill in lawyers.skills] == [1, 0.5, 0.5, 0, 0.5, 0.5]
    assert lawyers.skills[0].level == 0.5
    assert lawyers.tasks[0].name == '"Brief" a client'
    assert lawyers.links() == [[0, 1, 3], [1, 3], [0, 1]]
    assert [(task.weight, task.reach) for task in lawyers.tasks] == [(2, 1), (1, 0.5), (2, 1)]
    # Too few important skills: the top five, ties to the lower id. No link: every skill.
    assert roofers.tasks[0].skills == tuple(f"Skill {j}" for j in range(5))
    assert roofers.reach == 0
    assert link_table(lawyers)["Linked through"][0].endswith("→ Analysing")
    assert "given them all" in link_table(roofers)["Linked through"][0]
    assert jobfit.occupation(UNRATED, release).sketch
    with pytest.raises(InputError, match="'Officers' has no tasks"):
        jobfit.occupation(NO_TASKS, release)


@pytest.mark.parametrize("excel", [False, True], ids=["text", "excel"])
def test_task_ratings_weight_the_tasks(excel):
    release = jobfit.read_release(zipped(tables(task_ratings=True), excel))
    assert [task.weight for task in release.roles[LAWYERS].tasks] == [1, 0.25, 0.625]


@pytest.mark.parametrize(
    ("later", "table"), [(later, name) for later in (False, True) for name in tables(later)]
)
def test_a_missing_table_is_named(later, table):
    found = tables(later)
    del found[table]
    with pytest.raises(InputError, match=f"db.zip has no table '{table}'"):
        jobfit.read_release(zipped(found), "db.zip")


def test_a_damaged_release_names_the_table_and_row():
    found = tables()
    found["Skills"].loc[4, "Data Value"] = 9
    with pytest.raises(InputError, match=r"Skills\.txt, row 6, has the IM value '9.0'"):
        jobfit.read_release(zipped(found))
    with pytest.raises(InputError, match=r"Skills\.txt has no column 'Scale ID'"):
        jobfit.read_release(zipped(tables() | {"Skills": found["Skills"].drop(columns="Scale ID")}))
    with pytest.raises(InputError, match="no occupation with both"):
        jobfit.read_release(zipped(tables() | {"Skills": found["Skills"][:0]}))
    with pytest.raises(InputError, match="not a zip file, or is incomplete"):
        jobfit.read_release(zipped(tables())[:500])


def test_a_rating_without_a_value_is_left_out_with_a_notice():
    found = tables()
    found["Skills"] = found["Skills"].astype(object)
    found["Skills"].loc[1, "Data Value"], found["Skills"].loc[2, "Scale ID"] = "n/a", "im"
    release = jobfit.read_release(zipped(found))
    assert release.roles[LAWYERS].skills[0].name == "Skill 1"
    assert release.notices[-1].endswith("a level: 1.")


def test_a_comparison_ranks_rated_jobs_only_and_always_limits_reach():
    release = jobfit.read_release(zipped(tables()))
    table = jobfit.compare_occupations(release, jobfit.Scenario(baseline=0.7, limit_reach=False))
    assert table["Code"].tolist() == [LAWYERS, ROOFERS]
    assert table["Alone"].tolist() == pytest.approx([0.7, 0.7], abs=1e-5)
    direct = jobfit.assess(jobfit.Scenario(release.roles[LAWYERS], tau=table["Threshold"][0]))
    assert table["Gain"].tolist() == pytest.approx([direct.team.success - 0.7, 0], abs=1e-5)


def test_the_download_is_kept_and_a_damaged_copy_is_fetched_again(onet_server, tmp_path):
    assert prefetch.downloaded_release() is None
    prefetch.prefetch(lambda share, stage: None)
    prefetch._read.cache_clear()  # as after a restart
    assert list(jobfit.download_release().roles) == [LAWYERS, ROOFERS]
    assert onet_server.paths == ["/db_30_1_text.zip"]
    (kept,) = tmp_path.rglob("*.zip")
    kept.write_bytes(kept.read_bytes()[:300])
    assert prefetch.downloaded_release() is None
    assert jobfit.download_release().version == "30.1"
    assert len(onet_server.paths) == 2


@pytest.mark.parametrize(
    "fault", [{"status": 404}, {"status": 503}, {"missing_bytes": 9}, {"body": b"<p>"}], ids=str
)
def test_a_failed_download_leaves_nothing_and_points_to_the_upload(fault, onet_server, tmp_path):
    vars(onet_server).update(fault)
    with pytest.raises(InputError, match=r"Nothing was saved.*upload it"):
        jobfit.download_release()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def check_programmers(release):
    """The case study is this job, rounded to two places."""
    expected, role = REFERENCE["jobs"]["programmer"], release.roles["15-1251.00"]
    skills = {skill.name: skill for skill in role.skills}
    assert set(skills) == set(expected["names"])
    for field, key in (("level", "level"), ("weight", "w"), ("decision_share", "lam")):
        found = [getattr(skills[name], field) for name in expected["names"]]
        assert found == pytest.approx(expected[key], abs=0.0051)
    case = {(frozenset(t.skills), t.weight, t.name) for t in jobfit.example_role().tasks}
    assert {(frozenset(t.skills), t.weight, t.name) for t in role.tasks} == case
    assert role.reach == pytest.approx(0.77, abs=0.005)


def test_the_real_text_release_loads(outside_data):
    release = jobfit.read_release(outside_data / "onet/db_30_1_text")
    assert (release.version, len(release.roles), len(release.titles)) == ("30.1", 65, 1016)
    check_programmers(release)


def test_the_real_excel_release_gives_the_shipped_correlation(outside_data):
    release = jobfit.read_release(outside_data / "onet/db_29_0_excel")
    assert (release.version, len(release.roles)) == ("29.0", 879)
    check_programmers(release)
    table = jobfit.compare_occupations(release)
    exposure = comparison.exposure_from(
        read_table(outside_data / "exposure/eloundou_occ_level.csv")
    )
    measured = comparison.agreement(table, exposure)
    assert measured == pytest.approx(comparison.measured_agreement(), abs=0.001)
    independent = spearmanr(table[comparison.FALL], table["Code"].map(exposure)).statistic
    assert measured["fall"] == pytest.approx(independent)
