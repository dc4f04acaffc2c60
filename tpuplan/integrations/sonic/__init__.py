"""SONiC-OCS switches."""
