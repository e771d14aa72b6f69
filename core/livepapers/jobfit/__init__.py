"""When does generative AI complement a worker?

Celis, Huang and Vishnoi, "A Mathematical Framework for AI-Human Integration in Work", ICML 2025.
Results are scenarios: no forecast of job loss, and no basis for assessing a person.
"""

from livepapers.jobfit.comparison import compare_occupations
from livepapers.jobfit.fitting import Records, fit_profile, read_records
from livepapers.jobfit.job import Job
from livepapers.jobfit.maps import success_map
from livepapers.jobfit.merging import compression, gain_map, trust_curve
from livepapers.jobfit.noise import TruncatedNormal, Uniform
from livepapers.jobfit.occupations import occupation
from livepapers.jobfit.onet import read_release
from livepapers.jobfit.planning import plan
from livepapers.jobfit.prefetch import download_release
from livepapers.jobfit.presets import example_role
from livepapers.jobfit.probability import error_distribution, success_probability
from livepapers.jobfit.role_tables import read_roles
from livepapers.jobfit.roles import Role, Skill, Task
from livepapers.jobfit.roster import read_roster, roster_gains
from livepapers.jobfit.saved import load_scenario, save_scenario
from livepapers.jobfit.scenario import Scenario, assess, assignments
from livepapers.jobfit.theory import transition
from livepapers.jobfit.workers import Constant, Linear, Polynomial, Team, Worker

__all__ = [
    "Constant",
    "Job",
    "Linear",
    "Polynomial",
    "Records",
    "Role",
    "Scenario",
    "Skill",
    "Task",
    "Team",
    "TruncatedNormal",
    "Uniform",
    "Worker",
    "assess",
    "assignments",
    "compare_occupations",
    "compression",
    "download_release",
    "error_distribution",
    "example_role",
    "fit_profile",
    "gain_map",
    "load_scenario",
    "occupation",
    "plan",
    "read_records",
    "read_release",
    "read_roles",
    "read_roster",
    "roster_gains",
    "save_scenario",
    "success_map",
    "success_probability",
    "transition",
    "trust_curve",
]
