// A shared runtime whose launches and fills reach mock-cupti.c, as its own and as the driver's. mock_status is their
// result, and mock_reported tells which of the last launch's and fill's callbacks were on.
#include <stddef.h>
#include <stdint.h>

int mock_callback(const char *name, int is_exit, const void *parameters, int result);

int mock_status;
char mock_reported[4] = "";

static char report(const char *name, const void *parameters, char letter) {
    int was_reported = mock_callback(name, 0, parameters, 0);
    mock_callback(name, 1, parameters, mock_status);
    return was_reported ? letter : '-';
}

int cudaLaunchKernel(uintptr_t kernel) {
    const uintptr_t parameters[16] = {kernel};
    mock_reported[0] = report("cuLaunchKernel", parameters, 'L');
    return mock_status;
}

int cudaMemsetAsync(uintptr_t to) {
    const uintptr_t parameters[16] = {to};
    mock_reported[1] = report("cudaMemsetAsync", parameters, 'F');
    mock_reported[2] = report("cuMemsetD8Async", parameters, 'D');
    return mock_status;
}

int cudaGetLastError(void) {
    return mock_status;
}

int cudaDeviceSynchronize(void) {
    return 0;
}

int cudaStreamBeginCapture(void) {
    return 0;
}

int cudaGetFuncBySymbol(uintptr_t *slot) {
    *slot = 9;
    return 0;
}
