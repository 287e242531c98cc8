"""LLDP and link state against the intent's links."""
