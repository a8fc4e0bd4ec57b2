// The vendor's host API, as hcclsim offers it. Each of the vendor's header names leads here.
#pragma once

// Projects count on the vendor's headers to bring these.
#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <list>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <stdexcept>

#include "hcclsim/host/wire.h"
#include "hcclsim/host/securec.h"
#include "hcclsim/host/tiling_data.h"
#include "hcclsim/generated_host.h"
#include "hcclsim/host/graph.h"
#include "hcclsim/host/platform.h"
#include "hcclsim/host/contexts.h"
#include "hcclsim/host/registry.h"
#include "hcclsim/host/tilers.h"
#include "hcclsim/generated_host_functions.h"
#include "hcclsim/host/template_keys.h"

using std::map, std::string, std::vector;  // Shipped host code counts on these too.
