// Ascend C, as hcclsim offers it. Each call goes to the same model as its Python equivalent.
#pragma once

#include "hcclsim/qualifiers.h"
#include "hcclsim/scalars.h"
#include "hcclsim/generated_types.h"
#include "hcclsim/binding.h"
#include "hcclsim/accesses.h"
#include "hcclsim/tensors.h"
#include "hcclsim/registers.h"
#include "hcclsim/operands.h"
// The functions of the table that the source names are declared here, before it is compiled.
__table_functions__
#include "hcclsim/queues.h"
#include "hcclsim/sync.h"
#include "hcclsim/system.h"
#include "hcclsim/builtins.h"
#include "hcclsim/tiling.h"
#include "hcclsim/matmul_config.h"
#include "hcclsim/matmul.h"
#include "hcclsim/hccl.h"
