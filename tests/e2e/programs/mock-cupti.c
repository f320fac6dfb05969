// As much of CUPTI as ptrguard uses, with room for one subscriber unless all ask to share. MOCK_CUPTI is its version,
// and MOCK_NO_SHARING refuses those who ask. mock_callback stands for the driver reporting a call.
#include <stdlib.h>
#include <string.h>

enum { DRIVER_DOMAIN = 1, RUNTIME_DOMAIN = 2, MOST_IDS = 8, INVALID_PARAMETER = 1, ALREADY_SUBSCRIBED = 39 };

struct callback_data {
    int is_exit;
    const char *function;
    const void *parameters;
    void *result;
    const char *symbol;
};

typedef void callback(void *user, int domain, unsigned id, const void *data);

static const char *const names[][MOST_IDS] = {
    [DRIVER_DOMAIN] = {NULL, "cuLaunchKernel", "cuModuleGetFunction", "cuModuleEnumerateFunctions",
                       "cuLibraryGetKernel", "cuKernelGetFunction", "cuMemsetD8Async"},
    [RUNTIME_DOMAIN] = {NULL, "cudaLaunchKernel_v7000", "cudaGetLastError_v3020", "cudaGetFuncBySymbol_v11000",
                        "cudaDeviceSynchronize_v3020", "cudaMemsetAsync_v3020"},
};
static unsigned is_enabled[RUNTIME_DOMAIN + 1][MOST_IDS];
static callback *subscriber;
static int is_shared;

int cuptiSubscribe(void **handle, callback *function, void *user) {
    if (subscriber)
        return ALREADY_SUBSCRIBED;
    subscriber = function;
    *handle = &subscriber;
    return 0;
}

int cuptiGetVersion(unsigned *version) {
    *version = getenv("MOCK_CUPTI") ? atoi(getenv("MOCK_CUPTI")) : 130001;
    return 0;
}

struct subscriber_parameters {
    size_t size;
    const char *name;
    char *other_name;
    size_t other_name_size;
    unsigned char allows_others;
};

// The first subscriber alone is called back.
int cuptiSubscribe_v2(void **handle, callback *function, void *user, const struct subscriber_parameters *parameters) {
    if (parameters->size != sizeof *parameters)
        return INVALID_PARAMETER;
    if (parameters->allows_others && getenv("MOCK_NO_SHARING"))
        return ALREADY_SUBSCRIBED;
    if (subscriber)
        return is_shared && parameters->allows_others ? 0 : ALREADY_SUBSCRIBED;
    is_shared = parameters->allows_others;
    subscriber = function;
    *handle = &subscriber;
    return 0;
}

int cuptiFinalize(void) {
    memset(is_enabled, 0, sizeof is_enabled);
    subscriber = NULL;
    return 0;
}

int cuptiGetCallbackName(int domain, unsigned id, const char **name) {
    *name = id < MOST_IDS ? names[domain][id] : NULL;
    return *name ? 0 : INVALID_PARAMETER;
}

int cuptiEnableCallback(unsigned enable, void *handle, int domain, unsigned id) {
    if (!subscriber)
        abort(); // the handle is stale
    is_enabled[domain][id] = enable;
    return 0;
}

int mock_is_enabled(const char *name) {
    for (unsigned id = 1; names[RUNTIME_DOMAIN][id]; id++)
        if (strncmp(names[RUNTIME_DOMAIN][id], name, strlen(name)) == 0)
            return (int)is_enabled[RUNTIME_DOMAIN][id];
    abort();
}

// Returns whether the subscriber was called.
int mock_callback(const char *name, int is_exit, const void *parameters, int result) {
    int domain = strncmp(name, "cuda", 4) == 0 ? RUNTIME_DOMAIN : DRIVER_DOMAIN;
    // CUPTI gives a wild name for a handle that is no kernel's, which here is 0.
    const char *symbol = *(void *const *)parameters ? "kernel" : (const char *)0xbf000000;
    for (unsigned id = 1; names[domain][id]; id++)
        if (strncmp(names[domain][id], name, strlen(name)) == 0 && is_enabled[domain][id]) {
            subscriber(NULL, domain, id, &(struct callback_data){is_exit, name, parameters, &result, symbol});
            return 1;
        }
    return 0;
}
