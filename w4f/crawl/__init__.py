"""Crawls that follow every link of a spec, and keep their work in one file that survives any stop."""

from .job import Job
from .model import Alarm, JobError, Problem, Settings, Status

__all__ = ["Alarm", "Job", "JobError", "Problem", "Settings", "Status"]
