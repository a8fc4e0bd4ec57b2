import sys

from hcclsim._cli.main import main

sys.exit(main())
