"""The private service: two Redis servers and a supervisor under a home folder."""
