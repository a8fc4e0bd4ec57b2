// The entry points for library.py. They follow the user's source, whose kernel is HCCLSIM_KERNEL.
#include <signal.h>
#include <ucontext.h>

#include "hcclsim/hooks.h"

#ifdef ASCENDC_CUBE_ONLY
__cube_only__
#endif

extern "C" __attribute__((weak, visibility("hidden"))) char __start_hcclsim_block_local[],
    __stop_hcclsim_block_local[];

namespace hcclsim {

struct Parameter {
    const char* type;          // null for a struct
    int64_t is_pointer, size;  // For a pointer, size is that of the struct that it points to.
    const char* struct_name;
};

template <typename T, size_t = sizeof(T)>
constexpr int64_t struct_size(int) {
    return std::is_class_v<T> && !type_name<T> ? sizeof(T) : 0;
}
template <typename T>
constexpr int64_t struct_size(long) {
    return 0;
}

template <typename T>
Parameter parameter() {
    using Struct = std::remove_cv_t<std::remove_pointer_t<T>>;
    if constexpr (!std::is_pointer_v<T>) return {type_name<T>, false, sizeof(T), struct_name<T>()};
    else return {nullptr, true, struct_size<Struct>(0), struct_name<Struct>()};
}

template <typename... P>
const Parameter* parameters(void (*)(P...)) {
    static const Parameter all[] = {parameter<std::decay_t<P>>()..., {}};
    return all;
}

template <typename T>
T argument(char** next) {
    T value;
    __builtin_memcpy((void*)&value, *next, sizeof(T));
    return value;
}

// Calls the kernel. The unnamed pointer's type has the parameters that still need their arguments.
template <typename... Rest, typename Kernel, typename... Taken>
void enter(void (*)(), Kernel kernel, char**, Taken&... taken) {
    kernel(taken...);
}
template <typename First, typename... Rest, typename Kernel, typename... Taken>
void enter(void (*)(First, Rest...), Kernel kernel, char** next, Taken&... taken) {
    auto value = argument<std::decay_t<First>>(next);
    if constexpr (std::is_class_v<decltype(value)>) {
        service("note_argument", {(int64_t)next, (int64_t)&value, sizeof(value)});
    }
    enter((void (*)(Rest...)) nullptr, kernel, next + 1, taken..., value);
}

inline struct sigaction earlier_actions[NSIG];

// Hands a signal that is not a kernel's to the earlier handler. That may belong to the library for
// the other kind of core.
inline void pass_on(int number, bool is_fault, siginfo_t* info, void* context) {
    struct sigaction& earlier = earlier_actions[number];
    if (earlier.sa_flags & SA_SIGINFO) {
        earlier.sa_sigaction(number, info, context);
    } else if (is_fault || earlier.sa_handler == SIG_DFL) {
        sigaction(number, &earlier, nullptr);
        raise(number);
    } else if (earlier.sa_handler != SIG_IGN) {
        earlier.sa_handler(number);
    }
}

// The interpreter is idle while kernel code runs, so even a signal handler may call the model.
inline void on_signal(int number, siginfo_t* info, void* context) {
    Core* core = running;
    bool is_fault = number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
                    number == SIGTRAP;
    if (!core) return pass_on(number, is_fault, info, context);
    mcontext_t& machine = ((ucontext_t*)context)->uc_mcontext;
#ifdef __x86_64__
    uint64_t place = machine.gregs[REG_RIP];
    uint64_t frame = machine.gregs[REG_RBP], stack = machine.gregs[REG_RSP];
#else
    uint64_t place = machine.pc;
    uint64_t frame = machine.regs[29], stack = machine.sp;
#endif
    if (is_fault) flush_accesses();  // An earlier access may be the cause.
    const Value values[] = {number, (uint64_t)info->si_addr};
    Request request{{}, Target::SERVICE, is_fault ? "fault" : "interrupt", 2, 1};
    request.callers[0] = (void*)(place + 1);  // as if it were a return address
    if (frame >= stack &&
        frame % 8 == 0) {  // The C library may keep other values in that register.
        request.depth += list_callers(request.callers + 1, (void**)frame, MAX_DEPTH - 1);
    }
    submit(core, request, values);
    if (!request.reply.has_succeeded) siglongjmp(*(sigjmp_buf*)core->escape, 1);
}

}  // namespace hcclsim

#pragma GCC visibility push(default)
extern "C" {

void* hcclsim_access_log = &hcclsim::access_log;

const void* hcclsim_parameters() { return hcclsim::parameters(&HCCLSIM_KERNEL); }

// Where the __BLOCK_LOCAL__ variables start, or where they end.
char* hcclsim_block_local_bound(bool end) {
    return end ? __stop_hcclsim_block_local : __start_hcclsim_block_local;
}

// Installs our handler for a signal, or puts the earlier one back.
void hcclsim_guard(int number, bool is_on) {
    struct sigaction& earlier = hcclsim::earlier_actions[number];
    if (!is_on) {
        sigaction(number, &earlier, nullptr);
        return;
    }
    // The handler needs its own stack, since the fault may be a stack overflow.
    static char room[1 << 20];
    stack_t stack{room, 0, sizeof room};
    struct sigaction action{};
    action.sa_sigaction = hcclsim::on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigaltstack(&stack, nullptr);
    sigaction(number, &action, &earlier);
}

void hcclsim_run(hcclsim::Serve serve, char** arguments, int block, int blocks) {
    sigjmp_buf escape;
    hcclsim::Core core{serve, (void**)__builtin_frame_address(0), &escape, {block, blocks}};
    if (!sigsetjmp(escape, 0)) {
        hcclsim::running = &core;
        hcclsim::block = core.block;
        try {
            hcclsim::service("note_stack", {(int64_t)core.top});
            hcclsim::enter(&HCCLSIM_KERNEL, &HCCLSIM_KERNEL, arguments);
        } catch (hcclsim::Unwind) {
        }
    }
    hcclsim::flush_accesses();
    hcclsim::running = nullptr;
    fflush(stdout);
}

// gdb finds the running core by this frame, and reads its variables; see gdb_view.py.
HCCLSIM_UNHOOKED void hcclsim_run_for_gdb(hcclsim::Serve serve, char** arguments, int block,
                                          int blocks, [[maybe_unused]] const int64_t* view,
                                          int stack_gap) {
    [[maybe_unused]] hcclsim::AccessLog* log = &hcclsim::access_log;
    [[maybe_unused]] void* gap = __builtin_alloca(stack_gap);
    [[maybe_unused]] auto kernel = &::HCCLSIM_KERNEL;
    hcclsim_run(serve, arguments, block, blocks);
}
}
#pragma GCC visibility pop
