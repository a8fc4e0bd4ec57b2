// The logging and checking macros of the vendor's operator libraries, for a project that has no
// copy of them.
#pragma once

#include "hcclsim/host/log_library.h"

// The first argument names the operator, which a report does anyway.
#define OP_LOGD(name, ...) hcclsim::log(DLOG_DEBUG, __VA_ARGS__)
#define OP_LOGI(name, ...) hcclsim::log(DLOG_INFO, __VA_ARGS__)
#define OP_LOGW(name, ...) hcclsim::log(DLOG_WARN, __VA_ARGS__)
#define OP_LOGE(name, ...) hcclsim::log(DLOG_ERROR, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OPS_LOG_D OP_LOGD
#define OPS_LOG_I OP_LOGI
#define OPS_LOG_W OP_LOGW
#define OPS_LOG_E OP_LOGE
#define OPS_REPORT_VECTOR_INNER_ERR OP_LOGE
#define OPS_REPORT_CUBE_INNER_ERR OP_LOGE
#define VECTOR_INNER_ERR_REPORT_TILIING OP_LOGE
#define CUBE_INNER_ERR_REPORT OP_LOGE

#define OP_CHECK_IF(condition, log, action) \
    do {                                    \
        if (condition) {                    \
            log;                            \
            action;                         \
        }                                   \
    } while (0)
#define OP_TILING_CHECK OP_CHECK_IF
#define OPS_ERR_IF OP_CHECK_IF
#define OPS_CHECK OP_CHECK_IF
#define OPS_LOG_E_IF_NULL(name, pointer, action) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(name, "%s is null", #pointer), action)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OPS_LOG_E_IF_NULL(context, pointer, return ge::GRAPH_FAILED)
#define OPS_CHECK_NULL_WITH_CONTEXT OP_CHECK_NULL_WITH_CONTEXT
