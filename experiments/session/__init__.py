"""Running one session: enrolment, the loop, the schedule and the files."""
