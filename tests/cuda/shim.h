// Runs CUDA source on the CPU. A block's threads are coroutines that take turns between barriers,
// so a missing barrier always gives a wrong result. Warps and memory banks are not modelled.
#include <math.h>
#include <stdlib.h>
#include <ucontext.h>

#include <type_traits>
#include <utility>

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __shared__ static

static struct { int x, y; } threadIdx, blockIdx, blockDim;
static ucontext_t scheduler, fibres[256];
static bool done[256];
static void (*body)();
static void** arguments;

static void __syncthreads() { swapcontext(&fibres[threadIdx.x], &scheduler); }
static void fibre() { body(); done[threadIdx.x] = true; }

template <class... A, size_t... I> void call(void (*kernel)(A...), std::index_sequence<I...>) {
    kernel(*static_cast<A*>(arguments[I])...);
}
template <class... A> void call(void (*kernel)(A...)) { call(kernel, std::index_sequence_for<A...>()); }

// Each parameter's type as a number: 100 for a pointer, 10 for floating point, plus the size.
template <class... A> int describe(void (*)(A...), int* out) {
    int n = 0;
    ((out[n++] = 100 * std::is_pointer_v<A> + 10 * std::is_floating_point_v<std::remove_pointer_t<A>>
                 + sizeof(std::remove_pointer_t<A>)), ...);
    return n;
}

static void run_block(bool barriers) {
    static char stacks[256][1 << 16];
    for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++) {
        if (!barriers) { body(); continue; }
        ucontext_t& own = fibres[threadIdx.x];
        getcontext(&own);
        own.uc_stack.ss_sp = stacks[threadIdx.x];
        own.uc_stack.ss_size = sizeof stacks[0];
        own.uc_link = &scheduler;
        makecontext(&own, fibre, 0);
        done[threadIdx.x] = false;
    }
    while (barriers && !done[0]) {
        for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++) {
            swapcontext(&scheduler, &fibres[threadIdx.x]);
            if (done[threadIdx.x] != done[0]) abort();  // The threads met different barriers.
        }
    }
}

#define EXPORT(kernel, barriers) \
    extern "C" int describe_##kernel(int* out) { return describe(kernel, out); } \
    extern "C" void launch_##kernel(int across, int down, int threads, void** given) { \
        arguments = given, blockDim.x = threads, body = [] { call(kernel); }; \
        for (blockIdx.y = 0; blockIdx.y < down; blockIdx.y++) \
            for (blockIdx.x = 0; blockIdx.x < across; blockIdx.x++) run_block(barriers); \
    }
