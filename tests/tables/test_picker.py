"""The page's preview of a table, and its column picker."""

from streamlit.testing.v1 import AppTest

from tests.apptest import plain


def picker_page(content):
    import streamlit as st

    from livepapers.tables import read_table
    from pages._tables import pick_columns, show_preview

    if not st.toggle("Another tab"):
        table = read_table(content, "*log*.csv")
        show_preview(table)
        wanted = {"prediction": ["forecast"], "trials": ["n"], "day": []}
        st.session_state["picked"] = pick_columns(table, wanted, "log", optional=["day"])


def open_picker(text):
    app = AppTest.from_function(picker_page, args=(text.encode(),), default_timeout=60).run()
    assert not app.exception
    return app


def test_recognised_columns_need_no_questions_and_users_text_stays_text():
    app = open_picker("![x](y)\nForecast,N\n0.5,0010\n")
    assert not app.selectbox
    assert app.session_state["picked"].columns == ("prediction", "trials")
    assert plain(app.caption[0]) == "*log*.csv: Text separated by commas, 1 row and 2 columns."
    assert "![x](y)" in plain(app.info[0])
    assert "![x](y)" not in app.info[0].value
    assert app.dataframe[0].value.loc[3].tolist() == ["0.5", "0010"]


def test_the_user_picks_other_columns_and_the_choice_survives_a_tab_switch():
    app = open_picker("guess,n,day\n0.5,10,Monday\n")
    assert app.session_state["picked"] is None
    assert [box.value for box in app.selectbox] == [None, "n", "day"]
    app.selectbox[0].select("n").run()
    assert "chosen twice" in app.error[0].value
    app.selectbox[0].select("guess").run()
    app.selectbox[2].select(None).run()
    app.toggle[0].set_value(True).run()
    app.toggle[0].set_value(False).run()
    picked = app.session_state["picked"]
    assert picked.matrix(["prediction", "trials"]).tolist() == [[0.5, 10]]
    assert picked.find("day") is None


def test_an_optional_column_under_an_unknown_name_can_be_picked():
    app = open_picker("forecast,n,when\n0.5,10,Monday\n")
    assert app.session_state["picked"].find("day") is None
    app.selectbox[2].select("when").run()
    assert app.session_state["picked"].text("day") == ["Monday"]
