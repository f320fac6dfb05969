/* Checks preload/catch/calls.def against the toolkit's headers. */
#include "preload/catch/calls.h"
#include "src/base/alloc.h"
#include "src/base/text.h"
#include "tests/table/signatures.h"

#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* The newest toolkit that the table has been checked against, which must therefore know every row. */
enum { NEWEST_TOOLKIT = 13050 };

#define ADDRESS "void\\*|CUdeviceptr"
#define ARRAY "cudaArray(_const)?_t|CUarray"
#define ANY_HANDLE "void\\*+|char\\*|CU[a-z][A-Za-z]*|cuda[A-Za-z]*_t"
#define OF_TARGET "[dD]st.*"
#define OF_SOURCE "[sS]rc.*"

/* What an argument in each role must be. The patterns match the whole of its type and its name. */
static const struct expectation {
    size_t size;
    const char *type, *name;
} expectations[] = {
    [WORD] = {8, ".*", ".*"},
    [INT] = {4, ".*", ".*"},
    [SLOT] = {8, "(" ANY_HANDLE ")\\*", ".*"},
    [SIZE_SLOT] = {8, "size_t\\*", "p?([pP]itch|[sS]ize)"},
    [PITCHED_SLOT] = {8, "cudaPitchedPtr\\*", ".*"},
    [NODE_SLOT] = {8, "(cudaGraphNode_t|CUgraphNode)\\*", "ph?GraphNode"},
    [NODE] = {8, "cudaGraphNode_t|CUgraphNode", "node|hNode"},
    [DEPENDENCIES] = {8, "(cudaGraphNode_t|CUgraphNode)\\*", "pDependencies|dependencies"},
    [DEPENDENCY_COUNT] = {8, "size_t", "numDependencies"},
    [TO] = {8, ADDRESS, "dst|addr"},
    [TO_HOST] = {8, "void\\*", "dstHost|p|ptr"},
    [TO_DEVICE] = {8, ADDRESS, "dst|dstDevice|devPtr|d?ptr"},
    [TO_SYMBOL] = {8, "void\\*", "symbol"},
    [TO_ARRAY] = {8, ARRAY, OF_TARGET},
    [TO_OFFSET] = {8, "size_t", "w?[oO]ffset(Dst)?|dstOffset"},
    [TO_ROW] = {8, "size_t", "hOffset(Dst)?"},
    [TO_PITCH] = {8, "size_t", "d?pitch|dstPitch"},
    [TO_PITCHED] = {32, "cudaPitchedPtr", ".*"},
    [FROM] = {8, ADDRESS, "src"},
    [FROM_HOST] = {8, "void\\*", "srcHost"},
    [FROM_DEVICE] = {8, ADDRESS, "src|srcDevice"},
    [FROM_SYMBOL] = {8, "void\\*", "symbol"},
    [FROM_ARRAY] = {8, ARRAY, OF_SOURCE},
    [FROM_OFFSET] = {8, "size_t", "w?[oO]ffset(Src)?|srcOffset"},
    [FROM_ROW] = {8, "size_t", "hOffset(Src)?"},
    [FROM_PITCH] = {8, "size_t", "spitch"},
    [BYTES] = {8, "size_t", "size|bytesize|count|ByteCount|N|[wW]idth(InBytes)?"},
    [HEIGHT] = {8, "size_t", "[hH]eight"},
    [EXTENT] = {24, "cudaExtent", ".*"},
    [KIND] = {4, "cudaMemcpyKind", ".*"},
    [VALUE] = {4, "int|unsigned(char|short|int)", "value|u[csi]"},
    [FLAGS] = {4, "unsignedint", "[fF]lags|isEnabled"},
    [DEVICE] = {4, "int|CUdevice", "dev(ice)?"},
    [STREAM] = {8, "cudaStream_t|CUstream", ".*"},
    [HANDLE] = {8, ANY_HANDLE, ".*"},
    [SECOND_HANDLE] = {8, ANY_HANDLE, ".*"},
    [NAME] = {8, "char\\*", "name|deviceName|fname|fileName"},
    [KERNEL] = {8, "void\\*|CUfunction|cudaKernel_t", "f|func|kernel"},
    [GRID] = {12, "dim3", "gridDim"},
    [BLOCK] = {12, "dim3", "blockDim"},
    [SHARED] = {8, "size_t", "sharedMem"},
    [ARGUMENTS] = {8, "void\\*\\*", "args|kernelParams"},
    [EXTRA] = {8, "void\\*\\*", "extra"},
    [BATCH_TO] = {8, "(" ADDRESS ")\\*", "dsts"},
    [BATCH_FROM] = {8, "(" ADDRESS ")\\*", "srcs"},
    [BATCH_SIZES] = {8, "size_t\\*", "sizes"},
    [BATCH_COUNT] = {8, "size_t", "count|numOps"},
    [BATCH_3D] = {8, "(cudaMemcpy3DBatchOp|CUDA_MEMCPY3D_BATCH_OP)\\*", "opList"},
    [ATTRIBUTES] = {8, "(cudaMemcpyAttributes|CUmemcpyAttributes)\\*", "attrs?"},
    [ATTRIBUTE_STARTS] = {8, "size_t\\*", "attrsIdxs"},
    [ATTRIBUTE_COUNT] = {8, "size_t", "numAttrs"},
    [COPY_3D] = {8, "cudaMemcpy3DParms\\*", ".*"},
    [COPY_3D_PEER] = {8, "cudaMemcpy3DPeerParms\\*", ".*"},
    [DRIVER_COPY_2D] = {8, "CUDA_MEMCPY2D\\*", ".*"},
    [DRIVER_COPY_3D] = {8, "CUDA_MEMCPY3D(_PEER)?\\*", ".*"},
    [OPERATION_3D] = {8, "(cudaMemcpy3DBatchOp|CUDA_MEMCPY3D_BATCH_OP)\\*", "op"},
    [LAUNCH_CONFIG] = {8, "(cudaLaunchConfig_t|CUlaunchConfig)\\*", ".*"},
    [KERNEL_NODE] = {8, "(cudaKernelNodeParams|CUDA_KERNEL_NODE_PARAMS_v1)\\*", ".*"},
    [DRIVER_KERNEL_NODE] = {8, "CUDA_KERNEL_NODE_PARAMS\\*", ".*"},
    [FILL_NODE] = {8, "(cudaMemsetParams|CUDA_MEMSET_NODE_PARAMS)\\*", ".*"},
    [ALLOCATION_NODE] = {8, "(cudaMemAllocNodeParams|CUDA_MEM_ALLOC_NODE_PARAMS)\\*", ".*"},
    [ANY_NODE] = {8, "cudaGraphNodeParams\\*", ".*"},
    [DRIVER_NODE] = {8, "CUgraphNodeParams\\*", ".*"},
    [FORMAT] = {8, "cudaChannelFormatDesc\\*", ".*"},
    [RESOURCE] = {8, "cudaResourceDesc\\*", ".*"},
    [VIEW] = {8, "cudaResourceViewDesc\\*", ".*"},
};

static const char *const driver_shape[] = {"gridDimX",  "gridDimY",  "gridDimZ",      "blockDimX",
                                           "blockDimY", "blockDimZ", "sharedMemBytes"};

/* Functions with these words in their names may allocate, free, write or run something. */
static const char of_interest[] = ".*(Mem|Malloc|Alloc|Free|Launch|Register|Unregister|Load|Unload|Ipc|Value(32|64)|"
                                  "Callback|Symbol|Global|Managed|Reset|Synchronize|Capture|Instantiate|Fabric|"
                                  "Graph.*(Add|Set).*(Node|Params)|NodeSet).*";

/* And these need no row all the same. */
static const struct {
    const char *names, *reason;
} exceptions[] = {
#include "tests/table/exceptions.def"
};

static size_t faults;

static bool matches(const char *pattern, const char *text) {
    regex_t compiled;
    assert_int_equal(regcomp(&compiled, text_intern_printf("^(%s)$", pattern), REG_EXTENDED | REG_NOSUB), 0);
    bool is_match = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return is_match;
}

static void fault(const char *function, const char *what) {
    print_error("%s: %s\n", function, what);
    faults++;
}

static int reset(void **state) {
    (void)state;
    faults = 0;
    return 0;
}

static const struct call_row *row_of(const struct signature *signature) {
    const struct call_row *row = call_row_named(signature->name);
    return row && !signature->is_cuptis && toolkit_version < 13000 ? call_row_in_cuda_12(row) : row;
}

static void check_parameter(const struct signature *signature, size_t index, struct expectation expected) {
    const struct parameter *parameter = &signature->parameters[index];
    if (!parameter->type) {
        fault(signature->name, text_intern_printf("the row has an argument %zu, and the function none", index + 1));
        return;
    }
    /* A byte or a short is padded to 4 by what follows it. */
    bool has_size = parameter->size == expected.size || (parameter->size < 4 && expected.size == 4);
    if (!has_size || !matches(expected.type, parameter->type) || !matches(expected.name, parameter->name))
        fault(signature->name, text_intern_printf("argument %zu, `%s %s`, does not suit its role", index + 1,
                                                  parameter->type, parameter->name));
}

static bool moves_bytes(const struct call_row *row) {
    return row->kind == EVENT_COPY || row->kind == EVENT_FILL;
}

/* An argument that the row ignores must not be one that changes what the call does to memory, or when. */
static void check_ignored(const struct signature *signature, const struct call_row *row, size_t index) {
    const struct parameter *parameter = &signature->parameters[index];
    bool is_stream = matches(expectations[STREAM].type, parameter->type);
    bool is_operand = matches(ADDRESS "|" ARRAY "|cudaMemcpyKind", parameter->type);
    bool is_size = matches("size_t", parameter->type) && !matches("numAttrs|numDependencies", parameter->name);
    if (is_stream || (moves_bytes(row) && (is_operand || is_size)))
        fault(signature->name, text_intern_printf("the row ignores argument %zu, `%s`", index + 1, parameter->name));
}

static void check_row(const struct signature *signature, const struct call_row *row) {
    size_t index = 0;
    for (const unsigned char *role = row->roles; *role != END; role++) {
        for (size_t i = 0; *role == DRIVER_SHAPE && i < ARRAY_LENGTH(driver_shape); i++)
            check_parameter(signature, index++, (struct expectation){4, "unsignedint", driver_shape[i]});
        if (*role == DRIVER_SHAPE)
            continue;
        assert_true(*role < ARRAY_LENGTH(expectations) && expectations[*role].type);
        if ((*role == WORD || *role == INT) && signature->parameters[index].type)
            check_ignored(signature, row, index);
        check_parameter(signature, index++, expectations[*role]);
    }
    for (; signature->parameters[index].type; index++)
        check_ignored(signature, row, index);
}

static void each_row_has_its_functions_arguments(void **state) {
    bool is_checked[CALL_COUNT] = {0};
    size_t checked = 0;
    (void)state;
    for (const struct signature *signature = signatures; signature->name; signature++) {
        const struct call_row *row = row_of(signature);
        if (!row)
            continue;
        check_row(signature, row);
        checked += !is_checked[row->id];
        is_checked[row->id] = true;
    }
    for (size_t id = 0; id < CALL_COUNT; id++) {
        const char *name = call_rows[id].name;
        bool is_cuda_12s = matches("cuda(GetDeviceProperties|GraphAddNode|WaitExternalSemaphoresAsync|EventElapsedTime|"
                                   "GraphAddDependencies|StreamUpdateCaptureDependencies)_v2|cudaThreadSynchronize",
                                   name);
        if (!is_checked[id] && toolkit_version >= NEWEST_TOOLKIT && !is_cuda_12s)
            fault(name, "there is no such function");
        else if (!is_checked[id])
            print_message("skipped %s\n", name);
    }
    print_message("CUDA %d: checked %zu rows, and skipped %zu that it lacks\n", toolkit_version, checked,
                  CALL_COUNT - checked);
    assert_true(checked > CALL_COUNT * 3 / 4);
    assert_int_equal(faults, 0);
}

static const char *twin_suffix(const char *name) {
    const char *suffix = strstr(name, "_pt");
    return !suffix ? "PLAIN" : text_starts_with(suffix, "_ptds") ? "PTDS" : "PTSZ";
}

/* The shim exports a per-thread twin only under the suffix that the row gives. */
static void each_per_thread_twin_is_in_its_row(void **state) {
    static const char *const suffixes[CALL_COUNT] = {
#define RUNTIME(name, suffix, ...) [CALL_##name] = #suffix,
#define DRIVER(...)
#include "preload/catch/calls.def"
    };
    size_t twins = 0;
    (void)state;
    for (const struct signature *signature = signatures; signature->name; signature++) {
        const struct call_row *row = row_of(signature);
        if (!row || row->is_driver || !row->is_per_thread)
            continue;
        twins++;
        if (strcmp(suffixes[row->id], twin_suffix(signature->name)) != 0)
            fault(signature->name, text_intern_printf("its row says %s", suffixes[row->id]));
    }
    assert_true(twins > 0);
    assert_int_equal(faults, 0);
}

/* Without CUPTI's release and the per-thread suffix. */
static const char *plain_name(const char *name) {
    size_t length = strlen(name);
    if (matches(".*_v[0-9]{4,}", name))
        length = (size_t)(strrchr(name, '_') - name);
    const char *suffix = strstr(name, "_pt");
    return text_intern_printf("%.*s", (int)(suffix ? (size_t)(suffix - name) : length), name);
}

static bool is_excepted(const char *name) {
    for (size_t i = 0; i < ARRAY_LENGTH(exceptions); i++)
        if (matches(exceptions[i].names, name))
            return true;
    return false;
}

static void each_memory_or_launch_function_has_a_row_or_a_reason(void **state) {
    (void)state;
    for (const struct signature *signature = signatures; signature->name; signature++) {
        const char *name = plain_name(signature->name);
        bool is_cudas = !text_starts_with(name, "cupti");
        if (is_cudas && !row_of(signature) && matches(of_interest, name) && !is_excepted(name))
            fault(name, "it needs a row in calls.def, or a reason in tests/table/exceptions.def");
    }
    assert_int_equal(faults, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_row_has_its_functions_arguments, reset),
        cmocka_unit_test_setup(each_per_thread_twin_is_in_its_row, reset),
        cmocka_unit_test_setup(each_memory_or_launch_function_has_a_row_or_a_reason, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
