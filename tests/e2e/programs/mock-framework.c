// mock-framework STEP...: works through mock-launches.c, and is a framework if it is named as an interpreter is. With
// -DMODULE it is a library that takes steps when asked to. A step is one of
//   work           300 launches, each with a look at the error, and a fill; prints the last ones' callbacks
//   launch         one of them, likewise
//   new            the same for another kernel
//   fail           a launch that fails
//   wait, capture, handle     a call of the runtime
//   cu...          a call of the driver
//   stranded       `work`, while another thread is inside a library's launch. That thread then asks for a kernel
//   LIBRARY:STEP   the step, taken by that library
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

int mock_callback(const char *name, int is_exit, const void *parameters, int result);
extern int mock_status;
extern char mock_reported[4];

struct shape {
    unsigned x, y, z;
};

int cudaLaunchKernel(uintptr_t kernel, struct shape grid, struct shape block, void **arguments, size_t shared,
                     void *stream);
int cudaMemsetAsync(void *to, int value, size_t size, void *stream);
int cudaGetLastError(void);
int cudaDeviceSynchronize(void);
int cudaStreamBeginCapture(void *stream, int mode);
int cudaGetFuncBySymbol(void **slot, const void *symbol);

static void work(uintptr_t kernel, int count) {
    while (count-- > 0) {
        cudaLaunchKernel(kernel, (struct shape){1, 1, 1}, (struct shape){1, 1, 1}, NULL, 0, NULL);
        cudaGetLastError();
    }
    cudaMemsetAsync(NULL, 0, 0, NULL);
    printf("%s ", mock_reported);
}

static void call_driver(const char *name) {
    uintptr_t handle = 5;
    const uintptr_t parameters[16] = {(uintptr_t)&handle, 0, strstr(name, "Get") ? (uintptr_t) "kernel" : 0};
    mock_callback(name, 0, parameters, 0);
    mock_callback(name, 1, parameters, 0);
}

void take_step(const char *step) {
    void *handle = NULL;
    if (strcmp(step, "work") == 0)
        work(1, 300);
    else if (strcmp(step, "launch") == 0)
        work(1, 1);
    else if (strcmp(step, "new") == 0)
        work(2, 1);
    else if (strcmp(step, "wait") == 0)
        cudaDeviceSynchronize();
    else if (strcmp(step, "capture") == 0)
        cudaStreamBeginCapture((void *)0x1000, 0);
    else if (strcmp(step, "handle") == 0)
        cudaGetFuncBySymbol(&handle, &handle);
    else if (strcmp(step, "fail") == 0)
        mock_status = 700, work(1, 1);
    else
        call_driver(step);
}

#ifndef MODULE
static pthread_barrier_t barrier;

// Of the library that the program is linked with.
void launch_slowly(void (*meanwhile)(void));

static void wait_for_work(void) {
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
}

static void *be_stranded(void *unused) {
    launch_slowly(wait_for_work);
    call_driver("cuModuleGetFunction");
    return unused;
}

static void strand(void) {
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, be_stranded, NULL);
    pthread_barrier_wait(&barrier);
    take_step("work");
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    ((int (*)(void))dlsym(RTLD_DEFAULT, "InitializeInjection"))();
    for (char **step = argv + 1; *step; step++) {
        char *colon = strchr(*step, ':');
        if (colon) {
            *colon = 0;
            ((void (*)(const char *))dlsym(dlopen(*step, RTLD_NOW), "take_step"))(colon + 1);
        } else if (strcmp(*step, "stranded") == 0) {
            strand();
        } else {
            take_step(*step);
        }
    }
    puts("done");
}
#else
void launch_slowly(void (*meanwhile)(void)) {
    const uintptr_t parameters[16] = {1};
    mock_callback("cuLaunchKernel", 0, parameters, 0);
    meanwhile();
    mock_callback("cuLaunchKernel", 1, parameters, 0);
}
#endif
