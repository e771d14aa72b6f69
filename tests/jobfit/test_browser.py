from livepapers import jobfit
from livepapers.jobfit.wording import answer
from tests.jobfit.releases import tables, zipped

HOSTILE = "=1+1 <img src=x onerror=alert(1)> **b** $x$ [l](/x) :red[r]"


def edit_cell(visitor, sheet, row, share_across, text):
    grid = visitor.page.get_by_test_id("stDataFrame").nth(sheet)
    box = grid.bounding_box()
    x, y = box["x"] + share_across * box["width"], box["y"] + 33 * (row + 1.5)
    visitor.page.mouse.click(
        box["x"] + 0.9 * box["width"], y
    )  # a click on a selected cell opens it
    visitor.page.wait_for_timeout(300)
    visitor.page.mouse.click(x, y)
    visitor.page.wait_for_timeout(300)
    visitor.page.keyboard.press("Enter")
    visitor.page.locator(".gdg-input").fill(text)
    visitor.page.wait_for_timeout(300)
    visitor.page.keyboard.press("Enter")
    visitor.page.wait_for_timeout(500)
    visitor.settle()


def test_edits_apply_and_a_bad_one_is_named_and_kept(visitor):
    page = visitor.open("/job-fit?job_view=Your+data")
    edit_cell(visitor, 0, 0, 0.2, "Teamwork")
    edit_cell(visitor, 0, 1, 0.57, "0.9")
    edit_cell(visitor, 0, 2, 0.57, "7")
    assert "Skills, row 3" in page.get_by_test_id("stAlert").inner_text()
    visitor.click("Team", "tab")
    visitor.click("Your data", "tab")
    assert "Skills, row 3" in page.get_by_test_id("stAlert").inner_text()
    edit_cell(visitor, 0, 2, 0.57, "0.7")
    assert not page.get_by_test_id("stAlert").count()

    visitor.click("Save or open", "radio")
    saved = jobfit.load_scenario(visitor.download("job_save"))
    assert [skill.level for skill in saved.role.skills[:4]] == [0.41, 0.9, 0.7, 0.45]
    assert saved.role.tasks[12].skills[0] == saved.role.skills[0].name == "Teamwork"
    assert visitor.answer() == answer(saved)


def test_clicking_a_search_result_or_a_compared_occupation_opens_it(visitor):
    page = visitor.open("/job-fit?job_view=Occupations&job_search=dishwashers")
    box = page.get_by_test_id("stDataFrame").first.bounding_box()
    page.mouse.click(box["x"] + 60, box["y"] + 50)
    page.get_by_text("Dishwashers, a sketch").wait_for()

    visitor.upload("job_zip", "db.zip", zipped(tables()))
    point = page.locator(".st-key-job_comparison .point").first
    point.scroll_into_view_if_needed()
    visitor.settle()
    box = point.bounding_box()
    for offset in (3, 4):  # Plotly takes a click only on a point that it has seen hovered
        page.mouse.move(box["x"] + offset, box["y"] + offset)
        page.wait_for_timeout(300)
    page.locator(".hovertext").wait_for()
    page.mouse.down()
    page.mouse.up()
    page.get_by_text("Lawyers: the human succeeds 50.0%").wait_for()


def test_a_link_keeps_settings_whose_controls_are_folded_away(new_visitor):
    first, second = new_visitor(), new_visitor()
    page = first.open("/job-fit")
    first.choose("job_preset", "Too much trust")
    assert "together 21.3%" in first.answer()
    second.open(page.url)
    assert second.answer() == first.answer()
    second.page.get_by_text("Working together").click()
    second.settle().locator(".st-key-job_trust").get_by_text("1.30").wait_for()
    second.click("Reset controls")
    assert second.answer() == answer(jobfit.Scenario())
    assert "job_trust" not in second.page.url


def test_hostile_names_stay_text(visitor):
    page = visitor.open("/job-fit?job_view=Your+data&job_data=Upload+roles")
    row = f'"{HOSTILE}","{HOSTILE}","{HOSTILE}",0.5\n'
    visitor.upload("job_roles", "roles.csv", f"role,task,skill,level\n{row}".encode())
    visitor.click("Team", "tab")
    assert visitor.answer().startswith(HOSTILE)
    page.get_by_text("The task-skill graph").click()
    page.locator(".st-key-job_graph .y2tick").first.wait_for()
    assert HOSTILE[:40] in page.locator(".st-key-job_graph").text_content()
    assert not page.locator("img[src=x], a[href='/x']").count()
    assert f"'{HOSTILE}" in visitor.download("job_assignments_csv").decode()
    visitor.click("Share")
    assert b"<img src=x" not in visitor.download("job_report")
