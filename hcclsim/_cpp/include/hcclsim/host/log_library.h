// The toolkit's logging functions. They print to standard error, from ASCEND_GLOBAL_LOG_LEVEL up.
#pragma once

#include "hcclsim/host/host.h"

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_EVENT 0x10
#define DLOG_TYPE_DEBUG 0
#define DLOG_TYPE_RUN 1
#define MSG_LENGTH 1024
enum { OP = 63 };  // the module of operators' log lines

namespace hcclsim {

inline bool is_logged(int level) {
    const char* chosen = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
    return level != DLOG_EVENT && level >= (chosen ? std::atoi(chosen) : DLOG_ERROR);
}

inline int log(int level, const char* format, ...) {
    if (!is_logged(level)) return 0;
    const char* titles[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
    va_list values;
    va_start(values, format);
    std::fprintf(stderr, "[%s] ", titles[std::clamp(level, DLOG_DEBUG, DLOG_ERROR)]);
    std::vfprintf(stderr, format, values);
    std::fputc('\n', stderr);
    va_end(values);
    return 0;
}

}  // namespace hcclsim

inline int CheckLogLevel(int, int level) { return hcclsim::is_logged(level); }
inline int AlogCheckDebugLevel(int, int level) { return hcclsim::is_logged(level); }
#define AlogRecord(module, type, level, ...) hcclsim::log(level, __VA_ARGS__)
#define DlogRecord(module, level, ...) hcclsim::log(level, __VA_ARGS__)
#define DlogSub(module, submodule, level, ...) hcclsim::log(level, __VA_ARGS__)
#define dlog_debug(module, ...) hcclsim::log(DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) hcclsim::log(DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) hcclsim::log(DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) hcclsim::log(DLOG_ERROR, __VA_ARGS__)
// It goes to the framework's list of errors, and repeats a line that was logged.
#define REPORT_INNER_ERR_MSG(code, ...) hcclsim::log(DLOG_DEBUG, __VA_ARGS__)
