"""Every rule that hcclsim checks, a module per topic.

Messages, `hcclsim explain`, docs/rules.md and the tests that prove each rule all read these.
"""
