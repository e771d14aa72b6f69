import numpy as np
import pandas as pd
import pytest
from pytest import approx

from livepapers import InputError
from livepapers.performative import read_log

PREDICTIONS = [0.4, 0.55, 0.3, 0.62, 0.45, 0.7, 0.35, 0.5, 0.58, 0.41]
SUCCESSES = [8, 11, 7, 12, 9, 14, 8, 10, 12, 9]


def counts(**changes):
    dates = pd.date_range("2024-01-01", periods=10, freq="7D").strftime("%Y-%m-%d")
    columns = {"date": dates, "prediction": PREDICTIONS, "trials": 20, "successes": SUCCESSES}
    return pd.DataFrame({**columns, **changes})


def outcomes():
    rows = counts().loc[np.repeat(range(10), 20)]
    hits = rows.groupby("date").cumcount() < rows["successes"]
    return rows[["date", "prediction"]].assign(outcome=hits.astype(int)).reset_index(drop=True)


def with_cell(frame, index, column, value):
    frame = frame.astype(object)
    frame.loc[index, column] = value
    return frame


def read(frame, **options):
    return read_log(frame.to_csv(index=False, **options).encode(), "log.csv")


def assert_is_the_clean_log(log):
    assert log.prediction == approx(PREDICTIONS)
    assert list(log.trials) == [20] * 10
    assert list(log.successes) == SUCCESSES


SAME_LOG = {
    "counts": counts(),
    "no dates": counts().drop(columns="date"),
    "period numbers": counts(date=range(1, 11)).rename(columns={"date": "Period"}),
    "other headers": counts().set_axis(["Week starting", " FORECAST", "n", "Events"], axis=1),
    "percentages": counts(prediction=[round(100 * p) for p in PREDICTIONS]),
    "percent signs": counts(prediction=[f"{p:.0%}" for p in PREDICTIONS]),
    "month ends": counts(date=pd.date_range("2023-11-30", periods=10, freq="ME")),
    "quarters": counts(date=pd.period_range("2021Q3", periods=10, freq="Q")),
    "working days": counts(date=pd.bdate_range("2024-01-03", periods=10)),
    "a clock change": counts(date=pd.date_range("2024-03-26", periods=10, tz="Europe/Sofia")),
    "outcomes": outcomes(),
    "outcomes without dates": outcomes().drop(columns="date"),
    "shuffled outcomes": outcomes().sample(frac=1, random_state=0),
    "yes and no": outcomes().assign(outcome=lambda rows: rows["outcome"].map({1: "Yes", 0: "no"})),
    "true and false": outcomes().astype({"outcome": bool}),
}


@pytest.mark.parametrize("form", SAME_LOG)
def test_every_way_to_write_a_log_gives_the_same_counts(form):
    assert_is_the_clean_log(read(SAME_LOG[form]))
    assert_is_the_clean_log(read_log(SAME_LOG[form]))


def test_semicolons_and_decimal_commas_give_the_same_counts():
    assert_is_the_clean_log(read(counts(), sep=";", decimal=","))


def test_outcomes_at_times_of_day_are_grouped_by_day_with_a_notice():
    rows = outcomes()
    rows["date"] = pd.to_datetime(rows["date"]) + pd.to_timedelta(rows.index * 7, unit="min")
    log = read(rows)
    assert_is_the_clean_log(log)
    assert "grouped by day" in " ".join(log.notices)


def test_rows_out_of_order_are_sorted_with_a_notice():
    assert not read(counts()).notices
    rng = np.random.default_rng(0)
    for _ in range(10):
        log = read(counts().iloc[rng.permutation(10)])
        assert_is_the_clean_log(log)
        assert "have been sorted" in log.notices[0]


def test_excel_day_numbers_are_periods_with_a_notice():
    log = read(counts(date=range(45292, 45362, 7)))
    assert_is_the_clean_log(log)
    assert "Excel's day numbers" in log.notices[0]


def test_a_row_number_that_could_pass_for_trials_is_pointed_out():
    log = read(outcomes().drop(columns="date").assign(n=range(1, 201)))
    assert "Column 'n' was read as each period's number of trials" in log.notices[0]


def test_a_log_survives_being_written_and_read():
    for frame in (counts(), outcomes().drop(columns="date")):
        log = read(frame)
        assert read(log.to_frame()).to_frame().equals(log.to_frame())


def test_small_percentages_are_not_probabilities_if_the_file_says_so():
    rates = [0.4, 1.5, 2.3, 0.6, 1.0, 3.0, 0.9, 2.2, 1.1, 0.2]
    headed = counts(prediction=rates).rename(columns={"prediction": "Prediction (%)"})
    for frame in (headed, counts(prediction=[f"{rate}%" for rate in rates])):
        assert read(frame).prediction == approx(np.array(rates) / 100)


def test_predictions_that_differ_within_a_period_are_averaged_with_a_notice():
    log = read(with_cell(outcomes(), 0, "prediction", 0.6))
    assert log.prediction[0] == approx(0.41)
    assert "differ within a period (first in 2024-01-01)" in log.notices[0]


BAD_LOGS = {
    r"row 2 to row 11: the prediction is constant, at 50.0%": counts(prediction=0.5),
    r"row 2 to row 6: too few periods. There are 5 .* at least 8": counts().head(5),
    r"too few periods. There are 0": counts(trials=0, successes=0),
    r"row 5 has more successes than trials: 21 out of 20": with_cell(counts(), 3, "successes", 21),
    r"row 6, column 'date' repeats 2024-01-22": with_cell(counts(), 4, "date", "2024-01-22"),
    r"row 6, column 'date' is 2024-02-05, which is 14 days after .* 7 days": counts().drop(4),
    r"row 3, column 'date' is 2024-01-15, which is 14 days": counts().drop(1),
    r"row 82, column 'date' is 2024-02-05, .* evenly": outcomes().drop(range(80, 100)),
    r"row 11, column 'date' is 12, which is 3 after": counts(date=[*range(1, 10), 12]),
    r"row 4, column 'date' is 'soon'; it must be a date": with_cell(counts(), 2, "date", "soon"),
    r"row 8, .* is 35, but row 2 is 0.4: .* mixes": with_cell(counts(), 6, "prediction", 35),
    r"row 8, .* is 35%, but row 2 is 0.4: .* mixes": with_cell(counts(), 6, "prediction", "35%"),
    r"row 4, .* is 0.3, but row 2 is 40": with_cell(SAME_LOG["percentages"], 2, "prediction", 0.3),
    r"row 2, .* is -0.1; a prediction must be": with_cell(counts(), 0, "prediction", -0.1),
    r"row 2, .* is 140; a prediction must be": with_cell(counts(), 0, "prediction", 140),
    r"row 3, column 'successes' is '0.5'; it must be a count": with_cell(
        counts(), 1, "successes", 0.5
    ),
    r"row 3, column 'trials' is blank": with_cell(counts(), 1, "trials", ""),
    r"row 9, column 'outcome' is '2'; one outcome must be": with_cell(outcomes(), 7, "outcome", 2),
    r"add a column named 'trials'": counts().drop(columns="trials"),
    r"no column named 'prediction'": counts().drop(columns="prediction"),
    r"20,001 periods; the limit is 20,000": pd.DataFrame(
        {"prediction": np.linspace(0, 1, 20_001), "outcome": 1}
    ),
}


@pytest.mark.parametrize("message", BAD_LOGS)
def test_a_bad_log_is_refused_with_its_cause_and_row(message):
    with pytest.raises(InputError, match=message):
        read(BAD_LOGS[message])
