// order SCENARIO [fixed]: one mistake of order, or its correct twin.
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <string>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

const int COUNT = 2048;
const size_t BYTES = COUNT * sizeof(int);

static bool fixed;
static cudaStream_t first, second;
static cudaEvent_t done;
static int *d_in, *d_out, *pinned, *managed;
static int seen[COUNT];

__global__ void produce(int *out, int value) {
    out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void consume(int *out, const int *in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i] + 1;
}

__global__ void count(int *total) {
    atomicAdd(total, 1);
}

__global__ void raise_flag(volatile int *flag) {
    __threadfence();
    *flag = 1;
}

__global__ void await_flag(volatile int *flag) {
    while (!*flag) {
    }
}

__global__ void tally(int *bins, const int *in) {
    atomicAdd(&bins[in[threadIdx.x] % 256], 1);
}

__managed__ int answer, table[COUNT];
__managed__ volatile int is_finished;

__global__ void set_answer() {
    answer = 42;
}

__global__ void finish() {
    is_finished = 1;
}

#define ON(stream) COUNT / 256, 256, 0, stream

static void join(cudaStream_t later, cudaStream_t earlier) {
    cudaEventRecord(done, earlier);
    cudaStreamWaitEvent(later, done);
}

static void join_if_fixed(cudaStream_t later, cudaStream_t earlier) {
    if (fixed)
        join(later, earlier);
}

static void wait_if_fixed(cudaStream_t stream) {
    if (fixed)
        cudaStreamSynchronize(stream);
}

static void fetch(const int *device) {
    cudaDeviceSynchronize();
    cudaMemcpy(seen, device, BYTES, cudaMemcpyDeviceToHost);
}

static void pageable_upload() {
    cudaMemcpy(d_in, seen, BYTES, cudaMemcpyHostToDevice);
    wait_if_fixed(nullptr);
    consume<<<ON(first)>>>(d_out, d_in);
    fetch(d_out);
}

static void blocking_fill() {
    cudaMemset(d_in, 0, BYTES);
    wait_if_fixed(nullptr);
    consume<<<ON(first)>>>(d_out, d_in);
    fetch(d_out);
}

static void overwritten_input() {
    for (int round = 0; round < 5; round++) {
        cudaMemsetAsync(d_in, round, BYTES, first);
        join(second, first);
        consume<<<ON(second)>>>(d_out, d_in);
        join_if_fixed(first, second);
    }
    fetch(d_out);
}

static void two_writers() {
    produce<<<ON(first)>>>(d_out, 1);
    join_if_fixed(second, first);
    produce<<<ON(second)>>>(d_out, 2);
    fetch(d_out);
}

static void counter_cleared_late() {
    cudaMemsetAsync(d_out, 0, sizeof(int), first);
    join_if_fixed(second, first);
    count<<<ON(second)>>>(d_out);
    fetch(d_out);
}

static void default_streams_of_threads() {
    std::thread([] {
        produce<<<ON(cudaStreamPerThread)>>>(d_in, 1);
        wait_if_fixed(cudaStreamPerThread);
    }).join();
    consume<<<ON(cudaStreamPerThread)>>>(d_out, d_in);
    fetch(d_out);
}

static void early_use_of_pool() {
    int *block;
    cudaMallocAsync(&block, BYTES, first);
    join_if_fixed(second, first);
    produce<<<ON(second)>>>(block, 1);
}

static void early_free_to_pool() {
    int *block;
    cudaMallocAsync(&block, BYTES, first);
    join(second, first);
    produce<<<ON(second)>>>(block, 1);
    join_if_fixed(first, second);
    cudaFreeAsync(block, first);
}

static void plain_free_to_pool() {
    int *block;
    cudaMallocAsync(&block, BYTES, first);
    produce<<<ON(first)>>>(block, 1);
    wait_if_fixed(first);
    cudaFree(block);
}

template <class Record> static cudaGraphExec_t capture(Record record) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    record();
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    return executable;
}

static void graph_then_stream() {
    cudaGraphExec_t graph = capture([] {
        produce<<<ON(first)>>>(d_in, 1);
        consume<<<ON(first)>>>(d_out, d_in);
    });
    cudaGraphLaunch(graph, second);
    cudaGraphLaunch(graph, first); // it follows the last launch by itself
    wait_if_fixed(first);
    cudaMemcpy(seen, d_out, BYTES, cudaMemcpyDeviceToHost);
}

static void captured_branches() {
    cudaGraphLaunch(capture([] {
                        join(second, first);
                        produce<<<ON(first)>>>(d_in, 1);
                        join_if_fixed(second, first);
                        consume<<<ON(second)>>>(d_out, d_in);
                        join(first, second);
                    }),
                    first);
    fetch(d_out);
}

static void build_branches(bool adds_edge_later) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaGraphNode_t upload, empty, copy;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemcpyNode1D(&upload, graph, nullptr, 0, d_in, pinned, BYTES, cudaMemcpyHostToDevice);
    cudaGraphAddEmptyNode(&empty, graph, &upload, 1);
    cudaGraphAddMemcpyNode1D(&copy, graph, &empty, fixed && !adds_edge_later, d_out, d_in, BYTES, cudaMemcpyDefault);
    if (fixed && adds_edge_later)
#if CUDART_VERSION >= 13000
        cudaGraphAddDependencies(graph, &upload, &copy, nullptr, 1);
#else
        cudaGraphAddDependencies(graph, &upload, &copy, 1);
#endif
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphLaunch(executable, first);
    fetch(d_out);
}

static void built_branches() {
    build_branches(false);
}

static void edge_added_later() {
    build_branches(true);
}

static void host_function_as_signal() {
    static std::atomic<bool> is_ready;
    produce<<<ON(first)>>>(d_in, 1);
    if (fixed) {
        cudaLaunchHostFunc(
            first, [](void *) { is_ready = true; }, nullptr);
        while (!is_ready) {
        }
    }
    consume<<<ON(second)>>>(d_out, d_in);
    fetch(d_out);
}

static void kernels_with_a_flag() {
    int *d_flag;
    cudaMalloc(&d_flag, sizeof(int));
    cudaMemset(d_flag, 0, sizeof(int));
    cudaDeviceSynchronize();
    produce<<<ON(first)>>>(d_in, 1);
    if (fixed) {
        raise_flag<<<1, 1, 0, first>>>(d_flag);
        await_flag<<<1, 1, 0, second>>>(d_flag);
    }
    consume<<<ON(second)>>>(d_out, d_in);
    fetch(d_out);
}

static void registered_refill() {
    std::vector<int> values(COUNT, 1);
    cudaHostRegister(values.data(), BYTES, 0);
    cudaMemcpyAsync(d_in, values.data(), BYTES, cudaMemcpyHostToDevice, first);
    wait_if_fixed(first);
    values.assign(COUNT, 2);
    cudaStreamSynchronize(first);
    cudaHostUnregister(values.data());
}

#if CUDART_VERSION >= 13000
static void batch_source_freed() {
    {
        std::vector<int> values(COUNT, 1);
        cudaMemcpyAttributes how = {};
        how.srcAccessOrder = fixed ? cudaMemcpySrcAccessOrderDuringApiCall : cudaMemcpySrcAccessOrderStream;
        void *to = d_in;
        const void *from = values.data();
        size_t bytes = BYTES, start = 0;
        cudaMemcpyBatchAsync(&to, &from, &bytes, 1, &how, &start, 1, first);
    }
    cudaStreamSynchronize(first);
}
#endif

static void managed_read() {
    produce<<<ON(first)>>>(managed, 1);
    wait_if_fixed(first);
    seen[0] = managed[COUNT - 1];
}

static void managed_write() {
    consume<<<ON(first)>>>(d_out, managed);
    wait_if_fixed(first);
    managed[5] = 1;
}

static void scalar_read() {
    int *total;
    cudaMallocManaged(&total, sizeof(int));
    produce<<<1, 1, 0, first>>>(total, 1);
    wait_if_fixed(first);
    seen[0] = *total;
}

static void sum_read() {
    int *sum;
    cudaMallocManaged(&sum, sizeof(int));
    *sum = 0;
    count<<<ON(first)>>>(sum);
    wait_if_fixed(first);
    seen[0] = *sum;
}

static void download() {
    cudaMemcpyAsync(pinned, d_in, BYTES, cudaMemcpyDeviceToHost, first);
    wait_if_fixed(first);
}

static void wrong_stream_awaited() {
    download();
    cudaStreamSynchronize(second);
    memcpy(seen, pinned, BYTES);
}

static void read_by_other_thread() {
    download();
    std::thread([] { seen[0] = pinned[7]; }).join();
}

static void read_after_it_ran() {
    download();
    usleep(300000);
    seen[0] = pinned[7];
}

static void written_to_file() {
    FILE *file = tmpfile();
    download();
    if (fwrite(pinned, 1, BYTES, file) != BYTES)
        exit(3);
}

static void refilled_from_file() {
    int file = open("/dev/zero", O_RDONLY);
    cudaMemcpyAsync(d_in, pinned, BYTES, cudaMemcpyHostToDevice, first);
    wait_if_fixed(first);
    if (read(file, pinned, BYTES) != (ssize_t)BYTES)
        exit(3);
}

static void read_after_fork() {
    download();
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        _exit(pinned[7] != 0);
    if (waitpid(child, &status, 0) != child || status != 0)
        exit(3);
    seen[0] = pinned[7];
}

static void variable_read() {
    set_answer<<<1, 1, 0, first>>>();
    table[0] = 1;
    wait_if_fixed(first);
    seen[0] = answer;
}

static void variable_as_argument() {
    produce<<<ON(first)>>>(table, 1);
    wait_if_fixed(first);
    seen[0] = table[7];
}

static void variable_as_signal() {
    produce<<<ON(first)>>>(d_in, 1);
    if (fixed) {
        finish<<<1, 1, 0, first>>>();
        for (int tries = 0; !is_finished && tries < 1000; tries++) // no kernel runs in a dry run
            usleep(1000);
    }
    consume<<<ON(second)>>>(d_out, d_in);
    fetch(d_out);
}

static void loop_until_converged() {
    int *changes;
    cudaMallocHost(&changes, sizeof(int));
    do {
        cudaMemcpyAsync(changes, d_in, sizeof(int), cudaMemcpyDeviceToHost, first);
        wait_if_fixed(first);
    } while (*changes);
}

static void bins_cleared_late() {
    cudaMemsetAsync(d_out, 0, BYTES, first);
    join_if_fixed(second, first);
    tally<<<1, 256, 0, second>>>(d_out, d_in);
    fetch(d_out);
}

// The twin is a timing loop, which gives each stream the same work.
static void buffers_shared_by_chunks() {
    int *results;
    cudaMallocHost(&results, BYTES);
    for (int chunk = 0; chunk < 4; chunk++) {
        cudaStream_t stream = chunk % 2 ? second : first;
        int start = fixed ? 0 : chunk * 256;
        cudaMemcpyAsync(d_in, pinned + start, 256 * sizeof(int), cudaMemcpyHostToDevice, stream);
        consume<<<1, 256, 0, stream>>>(d_out, d_in);
        cudaMemcpyAsync(results + start, d_out, 256 * sizeof(int), cudaMemcpyDeviceToHost, stream);
    }
}

static void small_source_rewritten() {
    int *setting;
    cudaMallocHost(&setting, sizeof(int));
    for (int round = 0; round < 3; round++) {
        *setting = fixed ? 1 : round;
        cudaMemcpyAsync(d_in, setting, sizeof(int), cudaMemcpyHostToDevice, first);
    }
}

static void registered_freed() {
    int *values = (int *)calloc(1, BYTES);
    cudaHostRegister(values, BYTES, 0);
    cudaMemcpyAsync(d_in, values, BYTES, cudaMemcpyHostToDevice, first);
    wait_if_fixed(first);
    if (fixed)
        cudaHostUnregister(values);
    free(values);
}

static void written_as_vector() {
    int file = fileno(tmpfile());
    iovec piece = {pinned, BYTES};
    download();
    if (pwritev(file, &piece, 1, 0) != (ssize_t)BYTES)
        exit(3);
}

static void sent_as_message() {
    int ends[2];
    iovec piece = {pinned, BYTES};
    msghdr message = {nullptr, 0, &piece, 1};
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    download();
    if (sendmsg(ends[0], &message, 0) != (ssize_t)BYTES)
        exit(3);
}

static void refilled_at_random() {
    cudaMemcpyAsync(d_in, pinned, BYTES, cudaMemcpyHostToDevice, first);
    wait_if_fixed(first);
    if (getrandom(pinned, 256, 0) != 256)
        exit(3);
}

// The rest have no mistake.

static void border_written_twice() {
    produce<<<2, 256, 0, first>>>(d_out, 1);
    produce<<<2, 256, 0, second>>>(d_out + 256, 1);
    fetch(d_out);
}

static void two_kernels_timed() {
    for (int round = 0; round < 3; round++) {
        consume<<<ON(first)>>>(d_in, d_in);
        tally<<<1, 256, 0, second>>>(d_in, managed);
    }
}

static void copies_from_another_device() {
    cudaSetDevice(1);
    cudaMemcpy(d_in, seen, BYTES, cudaMemcpyHostToDevice);
    cudaSetDevice(0);
    consume<<<ON(nullptr)>>>(d_out, d_in);
    cudaSetDevice(1);
    cudaMemcpy(seen, d_out, BYTES, cudaMemcpyDeviceToHost);
}

static void show_progress(int = 0) {
    seen[0] = *(volatile int *)pinned;
}

static void progress_with_signals_blocked() {
    download();
    std::thread([] {
        sigset_t every;
        sigfillset(&every);
        pthread_sigmask(SIG_BLOCK, &every, nullptr);
        show_progress();
    }).join();
}

static void progress_in_handler() {
    struct sigaction action = {};
    action.sa_handler = show_progress;
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, nullptr);
    download();
    raise(SIGUSR1);
}

static void progress_with_faults_ignored() {
    download();
    signal(SIGSEGV, SIG_IGN);
    show_progress();
}

int main(int argc, char **argv) {
#define SCENARIO(name)                                                                                                 \
    { #name, name }
    static const struct {
        const char *name;
        void (*run)();
    } scenarios[] = {
        SCENARIO(pageable_upload),
        SCENARIO(blocking_fill),
        SCENARIO(overwritten_input),
        SCENARIO(two_writers),
        SCENARIO(counter_cleared_late),
        SCENARIO(default_streams_of_threads),
        SCENARIO(early_use_of_pool),
        SCENARIO(early_free_to_pool),
        SCENARIO(plain_free_to_pool),
        SCENARIO(graph_then_stream),
        SCENARIO(captured_branches),
        SCENARIO(built_branches),
        SCENARIO(edge_added_later),
        SCENARIO(host_function_as_signal),
        SCENARIO(kernels_with_a_flag),
        SCENARIO(registered_refill),
        SCENARIO(managed_read),
        SCENARIO(managed_write),
        SCENARIO(scalar_read),
        SCENARIO(sum_read),
        SCENARIO(wrong_stream_awaited),
        SCENARIO(read_by_other_thread),
        SCENARIO(read_after_it_ran),
        SCENARIO(written_to_file),
        SCENARIO(refilled_from_file),
        SCENARIO(read_after_fork),
        SCENARIO(variable_read),
        SCENARIO(variable_as_argument),
        SCENARIO(variable_as_signal),
        SCENARIO(loop_until_converged),
        SCENARIO(bins_cleared_late),
        SCENARIO(buffers_shared_by_chunks),
        SCENARIO(small_source_rewritten),
        SCENARIO(registered_freed),
        SCENARIO(written_as_vector),
        SCENARIO(sent_as_message),
        SCENARIO(refilled_at_random),
        SCENARIO(border_written_twice),
        SCENARIO(two_kernels_timed),
        SCENARIO(copies_from_another_device),
        SCENARIO(progress_with_signals_blocked),
        SCENARIO(progress_in_handler),
        SCENARIO(progress_with_faults_ignored),
#if CUDART_VERSION >= 13000
        SCENARIO(batch_source_freed),
#endif
    };
    fixed = argc > 2;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreate(&done);
    cudaMalloc(&d_in, BYTES);
    cudaMalloc(&d_out, BYTES);
    cudaMallocHost(&pinned, BYTES);
    cudaMallocManaged(&managed, BYTES);
    memset(pinned, 0, BYTES);
    memset(managed, 0, BYTES);
    cudaMemset(d_in, 0, BYTES);
    cudaDeviceSynchronize();
    for (const auto &scenario : scenarios)
        if (strcmp(scenario.name, argv[1]) == 0) {
            scenario.run();
            return cudaDeviceSynchronize() != cudaSuccess;
        }
    return 77;
}
