"""The job-fit lab's sidebar, tabs and tour."""
