"""What `hcclsim cflags` needs, so that an editor can parse a source."""
