// Tells hcclsim where the project's code crashed or exited.
#pragma once

#include <execinfo.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <ucontext.h>

#include "hcclsim/breakpoints.h"

extern "C" char __executable_start[];

namespace hcclsim {

constexpr int MAX_FRAMES = 64;
constexpr rlim_t MAX_FILE_BYTES = 64 << 20;  // It ends a loop that logs for ever.

// The heap may be corrupt by now, so this message is built by hand. It is a msgpack list of
// "crash" and some bytes, which hold the signal, its address, and the offset of each frame.
int crash_descriptor;
[[noreturn]] void report_crash(int signal, void* address, void* place) {
    static void* frames[MAX_FRAMES];
    int count = backtrace(frames, MAX_FRAMES);
    void** first = std::find(frames, frames + count, place);  // Those before it are the handler's.

    static int64_t words[3 + MAX_FRAMES] = {signal, int64_t(address)};
    int used = 2;
    // It goes as a return address, which lies just past its instruction.
    if (place) words[used++] = static_cast<char*>(place) + 1 - __executable_start;
    for (void** frame = first == frames + count ? frames : first + 1; frame < frames + count;
         ++frame) {
        words[used++] = static_cast<char*>(*frame) - __executable_start;
    }
    unsigned char head[] = {
        0x92, 0xA5, 'c', 'r', 'a', 's', 'h', 0xC5, uint8_t(8 * used >> 8), uint8_t(8 * used)};
    // If this fails, hcclsim says that the program has ended without a report.
    iovec parts[] = {{head, sizeof head}, {words, sizeof(int64_t) * used}};
    [[maybe_unused]] ssize_t written = writev(crash_descriptor, parts, 2);
    _exit(1);
}

void on_signal(int signal, siginfo_t* info, void* context) {
    mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
    report_crash(signal, info->si_addr, reinterpret_cast<void*>(machine.gregs[REG_RIP]));
#else
    report_crash(signal, info->si_addr, reinterpret_cast<void*>(machine.pc));
#endif
}

// It runs before the constructors of the project's globals, which may crash too.
__attribute__((constructor(101))) void catch_crashes() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    crash_descriptor = dup(STDIN_FILENO);
    socket();
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    const rlimit file_size{MAX_FILE_BYTES, MAX_FILE_BYTES};
    setrlimit(RLIMIT_FSIZE, &file_size);

    void* frame;
    backtrace(&frame, 1);  // Its first use loads a library, which a handler must not do.
    // The handler needs its own stack, since the fault may be a stack overflow.
    static char room[256 << 10];
    const stack_t stack{room, 0, sizeof room};
    sigaltstack(&stack, nullptr);
    struct sigaction action{};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGXFSZ}) {
        sigaction(signal, &action, nullptr);
    }
    std::atexit([] { report_crash(0, nullptr, nullptr); });
}

// When coverage.py is measuring, hcclsim passes a file with a breakpoint for each line.
__attribute__((constructor(102))) void record_lines() {
    const char* given = std::getenv("HCCLSIM_BREAKPOINTS");
    if (!given) return;
    const int file = std::atoi(given);
    void* table =
        mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (table != MAP_FAILED) {
        hcclsim_set_breakpoints((breakpoints::Table*)table, __executable_start);
    }
    close(file);
    unsetenv("HCCLSIM_BREAKPOINTS");
}

}  // namespace hcclsim

// Where a CPU gives 0 for a division by zero, the compiler adds a test that calls this.
extern "C" void __ubsan_handle_divrem_overflow(void*, void*, void*) { raise(SIGFPE); }
