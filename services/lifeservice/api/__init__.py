"""The public client: the one door to the service, for the command line too."""
