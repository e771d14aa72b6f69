"""A lab's current result as one HTML file that opens offline and prints well."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import jinja2
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from livepapers.catalogue import Lab
from livepapers.charts import Chart
from livepapers.claims import Claim


@dataclass(frozen=True)
class Report:
    """All text is plain text, and is escaped on the way out."""

    answer: str
    charts: Sequence[Chart]
    assumptions: Mapping[str, str]
    claims: Sequence[Claim]
    caveats: Sequence[str] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)


def report_html(lab: Lab, report: Report, code: str = "") -> str:
    environment = jinja2.Environment(loader=jinja2.PackageLoader("livepapers"), autoescape=True)
    return environment.get_template("report.html").render(
        lab=lab,
        report=report,
        code=code,
        today=date.today().isoformat(),
        plotly_js=get_plotlyjs(),
        charts=[(chart, _chart_html(chart)) for chart in report.charts],
        tables={
            title: table.to_html(index=False, border=0, float_format="{:.4g}".format, na_rep="")
            for title, table in report.tables.items()
        },
    )


def _chart_html(chart: Chart) -> str:
    figure = go.Figure(chart.figure).update_layout(template="plotly_white")
    config = {"showSendToCloud": False, "displaylogo": False, "responsive": True}
    return str(
        figure.to_html(full_html=False, include_plotlyjs=False, config=config, auto_play=False)
    )
