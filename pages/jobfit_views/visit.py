"""What one visitor has brought to the lab: roles, a roster and an O*NET release."""

from dataclasses import dataclass, field

import streamlit as st

from livepapers.errors import InputError
from livepapers.jobfit.occupations import Release
from livepapers.jobfit.prefetch import downloaded_release
from livepapers.jobfit.role_tables import MAX_ROLES
from livepapers.jobfit.roles import Group, Role
from pages._controls import Values

ROLE_KEY = "job_role"
OWN = "own:"  # starts the value of ROLE_KEY for one of the visitor's roles


@dataclass
class Visit:
    roles: dict[str, Role] = field(default_factory=dict)
    uploaded_roles: tuple[Role, ...] = ()
    roster: tuple[Group, ...] = ()
    uploaded_release: Release | None = None
    pending: Values = field(default_factory=dict)  # controls to set before they are next drawn

    @property
    def release(self) -> Release | None:
        """The visitor's own upload, or else the official download that everyone shares."""
        return self.uploaded_release or downloaded_release()

    def keep(self, *roles: Role) -> Values:
        """Add roles, replacing any of the same name. Returns the control that opens the first."""
        kept = self.roles | {role.name: role for role in roles}
        if len(kept) > MAX_ROLES:
            raise InputError(f"That makes {len(kept)} roles of your own; the limit is {MAX_ROLES}.")
        self.roles = kept
        return {ROLE_KEY: OWN + roles[0].name}

    def rerun_with(self, values: Values) -> None:
        """Start the run again, for a change that the sidebar and the answer depend on."""
        self.pending = values
        st.rerun()


def current_visit() -> Visit:
    visit: Visit = st.session_state.setdefault("_job_visit", Visit())
    return visit
