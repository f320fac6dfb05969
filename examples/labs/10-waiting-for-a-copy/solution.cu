#include "driver.h"

void upload_batches(int *d_all, int *staging, int batch_count, cudaStream_t stream) {
    for (int batch = 0; batch < batch_count; batch++) {
        read_batch(batch, staging);
        cudaMemcpyAsync(d_all + batch * BATCH, staging, BATCH * sizeof(int), cudaMemcpyHostToDevice, stream);
        cudaStreamSynchronize(stream);
    }
}
