"""The register instructions, family by family."""
