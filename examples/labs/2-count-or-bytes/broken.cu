#include "driver.h"

void download(int *scores, const int *d_scores, int count) {
    cudaMemcpy(scores, d_scores, count, cudaMemcpyDeviceToHost);
}
